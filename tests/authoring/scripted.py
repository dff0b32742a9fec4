"""What a scripted model says when it is asked for a check."""

import re
import textwrap

GRANT = {"allow": ["frontmatter-commands"]}


def forbidding(word, first="", paths="sys.argv[1:]"):
    """A reply whose script fails each line of a page's body that holds `word`."""
    code = textwrap.dedent(f"""\
        import re
        import sys

        failed = False
        for path in {paths}:
            with open(path, encoding="utf-8-sig") as page:
                text = page.read()
            head = re.match(r"(?s)(---|\\+\\+\\+)\\n.*?\\n\\1\\n", text)
            skipped = head[0].count("\\n") if head else 0
            for number, line in enumerate(text.split("\\n"), 1):
                if number > skipped and {word!r} in line:
                    print(f"{{path}}:{{number}}: holds {word}")
                    failed = True
        sys.exit(1 if failed else 0)
        """)
    return {"code": first + code, "passing": ["# Fine\n"], "failing": [f"# Bad\n\n{word}\n"]}


def assertion_in(request):
    return re.search(r"<assertion-\w+>\n(.*)\n", request.prompt)[1]


def word_in(request):
    """Of an assertion such as "No TODO."."""
    return assertion_in(request).removeprefix("No ").rstrip(".")


def check(word, **fields):
    return {"grader": "command", "assertion": f"No {word}.", **fields}


def page_checking(word, body="Fine.\n"):
    entry = f"  - id: own  # mine\n    grader: command\n    assertion: No {word}.\n"
    return f"---\nevals:\n{entry}---\n{body}"
