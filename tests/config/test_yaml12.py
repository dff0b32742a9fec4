import pytest
from hypothesis import given
from hypothesis import strategies as st

from docevals_tasks.config.yaml12 import dump_yaml, parse_yaml
from docevals_tasks.errors import SourceError

TRICKY = st.sampled_from(
    ["no", "on", "null", "1e3", "0o7", "010", "1_000", "2024-02-30", "~", "<<"]
)
TEXT = TRICKY | st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
)


def test_scalars_follow_yaml_1_2():
    value = parse_yaml("[no, on, 2024-02-30, 1:30, 010, 0o10, 0x1F, 1e3, .5, True, ~, '1']").value
    assert value == ["no", "on", "2024-02-30", "1:30", 10, 8, 31, 1000.0, 0.5, True, None, "1"]


def test_each_key_and_item_knows_its_line():
    document = parse_yaml("a:\n  - x\n\n  - b: 1\n    c: 2\n", first_line=2)
    assert [document.line("a"), document.line("a", 1), document.line("a", 1, "c")] == [2, 5, 6]
    assert document.line("a", 1, "absent") == 5


@given(VALUES, st.booleans())
def test_what_is_dumped_parses_back(value, flow):
    assert parse_yaml(dump_yaml({"key": value}, flow=flow)).value == {"key": value}


@given(st.lists(st.sampled_from([*"a:-[]{},&*!|>'\"#?%@\t\n\x07\x85 ", ": ", "- ", "<<", "---"])))
def test_any_text_parses_or_is_refused_with_a_line(pieces):
    text = "".join(pieces)
    try:
        parse_yaml(text)
    except SourceError as error:
        assert 1 <= error.line <= text.count("\n") + 1


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOMB, "aliases expand past the limit"),
        (TOWER, "nested deeper"),
        ("a: " + "[" * 200_000, "nested deeper|nesting depth"),
        ("a: &a [*a]", "unknown alias"),
    ],
    ids=["bomb", "tower of aliases", "brackets", "cycle"],
)
def test_limits(text, cause):
    with pytest.raises(SourceError, match=cause):
        parse_yaml(text)
