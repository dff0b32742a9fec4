import pytest

from tests.support.project import NO_TODO

HEAD = "collections:\n  - name: site\n    paths: [docs]\ndocevals:\n"
EVAL = HEAD + "  evals:\n    check:\n"
REGEX = EVAL + "      grader: tool:regex\n"

ERRORS = {
    "misspelt key": (
        EVAL + "      assertion: A.\n      severty: warning\n",
        ':8: docevals.evals.check: unknown key "severty". Did you mean "severity"?',
    ),
    "kebab for camel": (
        HEAD + "  defaults:\n    fail-fast: true\n",
        ':6: docevals.defaults: unknown key "fail-fast". Did you mean "failFast"?',
    ),
    "camel for kebab": (
        HEAD + "  suites:\n    a: {targetPassRate: 1}\n",
        ':6: docevals.suites.a: unknown key "targetPassRate". Did you mean "target-pass-rate"?',
    ),
    "bad value": (
        EVAL + "      assertion: A.\n      severity: warn\n",
        ':8: docevals.evals.check.severity: "warn" is not one of error, warning, notice. Did you',
    ),
    "yes is text": (HEAD + "  defaults: {failFast: yes}\n", 'expected true or false, not "yes"'),
    "bad id": (HEAD + "  evals:\n    No_Todo: {assertion: A.}\n", ':6: docevals.evals: "No_Todo"'),
    "no assertion": (EVAL + "      grader: human\n", ':7: docevals.evals.check: "assertion" is'),
    "command, no grader": (
        EVAL + "      assertion: A.\n      command: [ls]\n",
        ':8: docevals.evals.check: "command" needs "grader: command"',
    ),
    "skip in config": (EVAL + "      assertion: A.\n      skip: true\n", 'unknown key "skip"'),
    "dangling eval": (
        EVAL + "      assertion: A.\n  suites:\n    a:\n      evals: [chek]\n",
        ':10: docevals.suites.a.evals.0: "chek" is not in docevals.evals. Did you mean "check"?',
    ),
    "dangling suite": (HEAD + "  defaults: {suite: a}\n", ':5: docevals.defaults.suite: "a" is'),
    "retired key": (HEAD + "  files: [docs]\n", ':5: docevals: "files" is retired'),
    "unknown grant": (HEAD + "  execution: {allow: [all]}\n", "not one of frontmatter-commands"),
    "reserved name": (HEAD.replace("site", "docs"), ':2: collections.0.name: "docs" is reserved'),
    "lost indent": (HEAD + "evals: {}\n", ':5: "evals" belongs under "docevals"'),
    "other case": (HEAD.replace("docevals", "Docevals"), ':4: unknown key "Docevals". Did you'),
    "duplicate key": (HEAD + "  evals: {}\n  evals: {}\n", ':6: duplicate key "evals" (first on'),
    "tab": (HEAD + "\tevals: {}\n", ":5: invalid YAML: a tab can't indent"),
    "open quote": (HEAD + "  model: 'a\n  provider: b\n", ":5: invalid YAML"),
    "missing folder": (HEAD.replace("[docs]", "[docs, dcos]"), ':3: "dcos" matches no page'),
    "no pattern": (REGEX, ':6: Eval "check": tool:regex needs options.pattern'),
    "other option": (
        REGEX + "      options: {pattern: a, flag: i}\n",
        ':6: Eval "check": tool:regex has no option "flag". Did you mean "flags"?',
    ),
    "bad pattern": (REGEX + "      options: {pattern: '(a'}\n", "/(a/ does not compile"),
    "backspace": (REGEX + '      options: {pattern: "\\bTODO"}\n', 'as "\\b" in double quotes'),
    "slashes": (REGEX + "      options: {pattern: /TODO/i}\n", "is written without slashes"),
    "block": (
        REGEX + "      options:\n        match: not-contains\n        pattern: |\n          TODO\n",
        "ends in a line break",
    ),
    "bad match": (REGEX + "      options: {pattern: a, match: absent}\n", "options.match is"),
}


@pytest.mark.parametrize(("config", "message"), ERRORS.values(), ids=ERRORS)
def test_an_error_names_the_file_the_line_and_the_key(project, config, message):
    run = project.write({"manni.config.yaml": config, "docs/a.md": "Hi\n"}).cli("run")
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith("docevals: manni.config.yaml:")
    assert message in run.stderr


UNREGISTERED = (
    'docevals: {}: eval "lint" names grader "tool:vale", which is not registered. '
    "Registered graders: ai, command, human, tool:regex."
)


def test_an_unregistered_grader_stops_the_run_even_when_unused(project):
    evals = {"no-todo": NO_TODO, "lint": {"grader": "tool:vale"}}
    project.configure(evals, suites={"default": {"evals": ["no-todo"]}})
    run = project.write({"docs/a.md": "Hi\n"}).doit("docevals")
    assert run.returncode == 2
    assert run.stderr.splitlines()[0] == UNREGISTERED.format("manni.config.yaml")
    assert not (project.root / ".manni/docevals/results").exists()


def test_an_unregistered_grader_names_the_page_that_declared_it(project):
    page = "---\nevals:\n  - {id: lint, grader: 'tool:vale', skip: true}\n---\n"
    run = project.configure().write({"docs/a.md": page}).doit("docevals")
    assert run.returncode == 2
    assert run.stderr.splitlines()[0] == UNREGISTERED.format("docs/a.md")


def test_a_bad_pattern_on_a_page_is_a_configuration_error(project):
    page = "---\nevals:\n  - {use: no-todo, options: {pattern: '['}}\n---\n"
    run = project.configure().write({"docs/a.md": page}).doit("docevals")
    assert run.returncode == 2
    assert run.stderr.startswith('docevals: docs/a.md:3: Eval "no-todo": tool:regex')


def test_secrets_in_the_config_are_neither_shown_nor_stored(project):
    project.write({"docs/a.md": "Hi\n"})
    run = project.configure(root={"providers": {"openai": {"apiKeyEnv": "sk-12345"}}}).cli("run")
    assert run.returncode == 2
    assert "apiKeyEnv" in run.stderr
    assert "sk-12345" not in run.stderr
    assert project.configure(root={"encryptionKey": "sk-12345"}).cli("run").returncode == 0
    stored = [path.read_text() for path in (project.root / ".manni").rglob("*") if path.is_file()]
    assert stored
    assert not any("sk-12345" in text for text in stored)
