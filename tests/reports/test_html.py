import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docevals_tasks.model import Finding
from docevals_tasks.reports.sections import sections
from tests.reports.samples import FOUND, judged, report, result, show, suite, vote

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NO_BACKGROUND_NETWORKING = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
MARKUP = "</script><img src=x onerror=alert(1)>"


def test_sections_are_folders_that_hold_several_pages():
    paths = ["docs/a.md", "docs/api/a.md", "docs/api/b.md", "docs/own/index.md", "README.md"]
    assert list(map(sections(paths).get, paths)) == [
        "docs/",
        "docs/api/",
        "docs/api/",
        "docs/",
        "./",
    ]


@given(st.lists(st.lists(st.integers(0, 60), max_size=3), max_size=120))
def test_every_page_is_in_a_section_that_holds_it(folders):
    paths = ["".join(f"{n}/" for n in parts) + name for parts in folders for name in "ab"]
    found = sections(paths)
    assert set(found) == set(paths)
    assert len(set(found.values())) <= 40
    assert all(p.startswith(s) or s in ("./", "(other folders)") for p, s in found.items())


@pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
def test_filters_in_a_browser(tmp_path):
    from playwright.sync_api import expect, sync_playwright

    text = "# Title\n\nA TODO here.\nAfter it.\n"
    sample = report(
        *(result(f"docs/api/{n}.md", "fail", FOUND, text=text) for n in range(70)),
        result("docs/guide/a.md", "fail", Finding(f"\x1b[31m{MARKUP}"), suite="guides"),
        judged("docs/guide/a.md", vote("pass"), vote("fail", quote="Coming soon", line=4)),
        result("docs/guide/b.md"),
        suites=[suite(1, 70), suite(0, 1, name="guides")],
    )
    path = tmp_path / "report.html"
    path.write_text(show("html", sample), encoding="utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=NO_BACKGROUND_NETWORKING
        )
        page, events = browser.new_page(viewport={"width": 375, "height": 700}), []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(error))
        page.on("console", lambda message: events.append(message))
        page.goto(path.as_uri())
        count, cards = page.locator("#count"), page.locator("article")

        expect(count).to_have_text("Showing 50 of 72")
        expect(cards.first.locator(".context code")).to_have_text(text.splitlines())
        expect(cards.first.locator(".hit")).to_have_text("A TODO here.")
        page.click("#more")
        expect(cards).to_have_count(72)
        assert page.evaluate("document.documentElement.scrollWidth") == 375

        page.fill("#search", "API/69")
        expect(cards).to_have_count(1)
        page.click("#reset")
        page.select_option("#suite", "guides")
        expect(cards.locator(".finding")).to_have_text(MARKUP)
        page.click('.map button[data-section="docs/guide/"][data-eval="no-promises"]')
        expect(cards.locator("blockquote")).to_be_visible()
        expect(cards.locator("blockquote")).to_have_text("“Coming soon”line 4")
        page.click("#reset")
        page.click('[data-state="fail"]')
        page.click('[data-state="pass"]')
        expect(cards.locator("h3 .tag")).to_have_text(["needs review", "pass"])
        assert events == [path.as_uri()]

        without_script = browser.new_page(java_script_enabled=False)
        without_script.goto(path.as_uri())
        assert "at docs/api/0.md:3:3" in without_script.inner_text("#list")
