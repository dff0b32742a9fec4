"""One eval's YAML as an Eval, with the rules that span its fields."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from docevals_tasks.errors import UsageError, suggestion
from docevals_tasks.model import GRADERS, Eval, Target

_COMMAND_FIELDS = ("command", "success-exit-codes", "timeout-ms", "inputs")
JUDGE_FIELDS = ("provider", "model", "runs")
REGEX_OPTIONS = ("pattern", "flags", "match")


def build_eval(name: str, raw: Mapping[str, Any], **origin: Any) -> Eval:
    """`raw` has passed the schema. `origin` sets the fields that say where it was declared."""
    fields: dict[str, Any] = {
        key.replace("-", "_"): tuple(value) if isinstance(value, list) else value
        for key, value in raw.items()
        if key not in ("id", "target", "examples", "severity-map")
    }
    for verdict, examples in raw.get("examples", {}).items():
        fields[f"{verdict}_examples"] = (
            (examples,) if isinstance(examples, str) else tuple(examples)
        )
    if "runs" in raw:
        fields["runs"] = int(raw["runs"])  # JSON Schema takes 3.0 for a whole number
    target: Any = raw.get("target", "body")
    fields["target"] = (
        Target("file", target["path"]) if isinstance(target, dict) else Target(target)
    )
    return Eval(name, **fields, **origin)


def field_faults(raw: Mapping[str, Any], *, inline: bool) -> Iterator[tuple[str, str]]:
    """The key and the message for each field that doesn't fit the eval's grader."""
    grader = raw.get("grader", "ai")
    for key in raw:
        if key in _COMMAND_FIELDS and grader != "command":
            yield key, f'"{key}" needs "grader: command"'
        elif key in JUDGE_FIELDS and inline and grader != "ai":
            yield key, f'"{key}" needs "grader: ai"'
    if grader == "ai" and "pattern" in raw.get("options", {}):
        yield "options", '"options.pattern" needs "grader: tool:regex"'
    if "generated-assertion-hash" in raw and "command" not in raw:
        yield "generated-assertion-hash", '"generated-assertion-hash" needs "command"'
    if any("{files}" in word != "{files}" for word in raw.get("command", ())):
        yield "command", '"{files}" must be an argument of its own'
    if "{files}" in raw.get("command", ()) and any("{file}" in word for word in raw["command"]):
        yield "command", '"{file}" and "{files}" can\'t be in one command'
    if "assertion" not in raw:
        if grader in ("ai", "human"):
            yield "grader", f'"assertion" is missing, and the {grader} grader needs one'
        elif grader == "command" and "command" not in raw:
            yield "grader", 'a command eval needs "command" or "assertion"'


def check_grader(spec: Eval, path: str, line: int | None) -> None:
    """Stop the run if the eval can't be graded on any page: that is no page's fault."""
    if spec.grader not in GRADERS:
        raise UsageError(
            f'eval "{spec.id}" names grader "{spec.grader}", which is not registered. '
            f"Registered graders: {', '.join(GRADERS)}.\n"
            f"The eval is on line {line}.{suggestion(spec.grader, GRADERS)}",
            path,
        )
    if spec.grader == "tool:regex" and (fault := _regex_fault(spec.options)):
        raise UsageError(f'Eval "{spec.id}": tool:regex {fault}', path, line)


def _regex_fault(options: Mapping[str, Any]) -> str | None:
    from docevals_tasks.jsregex import syntax_error

    for key, value in options.items():
        if key not in REGEX_OPTIONS:
            hint = suggestion(key, REGEX_OPTIONS) or f" It has {', '.join(REGEX_OPTIONS)}."
            return f'has no option "{key}".{hint}'
        if not isinstance(value, str):
            return f"needs text for options.{key}; put it in quotes"
    if not (pattern := options.get("pattern")):
        return "needs options.pattern"
    mode = options.get("match", "contains")
    if not re.fullmatch(r"contains|not-contains|count:[0-9]{1,9}", mode):
        hint = suggestion(mode, ("contains", "not-contains"))
        return f'options.match is "{mode}", not contains, not-contains or count:N.{hint}'
    if slip := _slip(pattern, mode):
        return f"options.pattern {slip}"
    if error := syntax_error(pattern, options.get("flags", "")):
        return (
            f"options.pattern /{pattern[:200]}/{options.get('flags', '')} does not compile: {error}"
        )
    return None


def _slip(pattern: str, mode: str) -> str | None:
    """A valid pattern that is hardly what was meant, and might match nothing for ever."""
    if re.search(r"\x08(?![^\[]*\])", pattern):
        return 'holds a backspace, as "\\b" in double quotes is; use single quotes'
    if re.fullmatch(r"/(\\b|\^).*/[a-z]*|/.+/(i|g|gi|ig|gm)", pattern):
        return "is written without slashes, and its flags go in options.flags. A real slash is \\/"
    if mode == "not-contains" and pattern.find("\n") == len(pattern) - 1:
        return 'ends in a line break, as a "|" block does; use "|-", or write \\n'
    return None
