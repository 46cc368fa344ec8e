"""What a reader does on the page, and what they must then see."""

import os
import re

from playwright.sync_api import expect


def filters(page):
    """On a phone they are folded away."""
    if not page.locator("#search").is_visible():
        page.click("#unfold")
    return page


def is_on_top(page, selector):
    """Whether a tap on the start of the element gets to it."""
    return page.locator(selector).first.evaluate(
        """it => {
            const { left, top } = it.getBoundingClientRect();
            return it.contains(document.elementFromPoint(Math.max(left, 0) + 4, top + 8));
        }"""
    )


def opened_id(page):
    return re.search(r"#(\w*)", page.url)[1]


def scrolled(page, pane):
    return page.locator(pane).evaluate("it => it.scrollTop")


def test_a_survivor_shows_its_line_its_evidence_and_both_sides_of_its_edit(page, run):
    longest = max(run.having(verdict="survived"), key=lambda it: it["original"].count("\n"))
    for survivor in [longest, run.having(verdict="survived")[-1]]:
        page.goto(f"{run.address}#{survivor['id']}")
        assert page.locator("header").bounding_box()["height"] < 0.2 * page.viewport_size["height"]
        for selector in [".line.focus", "aside h2", "del", "ins"]:
            assert is_on_top(page, selector), selector
    box = page.locator("aside").bounding_box()
    taps = [[box["x"] + x, box["y"] + y] for x in (8, 30, 60) for y in range(4, int(box["height"]), 10)]
    assert page.evaluate("taps => taps.every(it => document.elementFromPoint(...it).closest('aside'))", taps)
    if os.environ.get("SCREENSHOT") and page.viewport_size["width"] > 800:
        page.keyboard.press("Escape")
        page.keyboard.press("n")
        page.screenshot(path=os.environ["SCREENSHOT"])


def test_the_rest_of_an_entry_can_be_reached_and_a_command_copied(page, run):
    page.goto(run.address)
    page.locator("#results a.title", has_text=re.compile(r"\d survivors|\d more")).first.click()
    first = opened_id(page)
    page.locator("button.copy").first.click()
    expect(page.locator("button.copy").first).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"cargo redden replay {first}"
    page.locator(".members a").first.click()
    assert opened_id(page) != first
    expect(page.locator(f".members a[href='#{first}']")).to_be_visible()


def test_findings_tables_and_the_next_step_lead_to_what_they_name(page, gate):
    page.goto(gate.address)
    expect(page.locator(".finding")).to_have_count(len(gate.json["findings"]))
    for part in page.locator(".finding .row, #table-0 tbody tr, #next").all():
        assert part.locator("a").count() > 0, part.inner_text()
    for target in set(page.locator("#next a, .finding a, #table-0 a").evaluate_all("all => all.map(it => it.href)")):
        page.goto(target)
        expect(page.locator(".focus, .sheet > h2")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_the_next_step_of_a_run_opens_its_survivor(page, run):
    page.goto(run.address)
    page.locator("#next a").last.click()
    assert run.having(id=opened_id(page), verdict="survived")


def test_filters_outlast_a_reload_and_a_step_back(page, run):
    def agrees(cause, count):
        expect(page.locator("#cause")).to_have_value(cause)
        expect(page.locator("#matches")).to_contain_text(f"{count} listed")

    page.goto(run.address)
    filters(page).select_option("#cause", "unreached")
    shared = page.url
    page.select_option("#cause", "assertion")
    page.go_back()
    agrees("unreached", len(run.having(cause="unreached")))
    page.go_back()
    agrees("", len(run.having(verdict="survived")))
    page.goto("about:blank")
    page.goto(shared)
    agrees("unreached", len(run.having(cause="unreached")))
    page.locator("#results a.title").first.click()
    page.reload()
    agrees("unreached", len(run.having(cause="unreached")))
    expect(page.locator("aside .badge")).to_contain_text("unreached")


def test_a_step_back_and_a_reload_come_to_the_same_place(page, large):
    page.goto(large.address)
    page.locator("#results .more").click()
    link = page.locator("#results a.title").nth(45)
    link.scroll_into_view_if_needed()
    before = scrolled(page, "#view")
    link.click()
    expect(page.locator("aside")).to_be_visible()
    page.go_back()
    for _ in range(2):
        expect(link).to_be_in_viewport()
        assert scrolled(page, "#view") == before > 0
        page.reload()


def test_in_a_file_j_goes_by_line_and_page_down_scrolls(page, run):
    own = run.having(file="src/jobs.rs", verdict="survived")
    page.goto(f"{run.address}#file/src%2Fjobs.rs")
    # The browser drops a key that would scroll what it has not drawn yet.
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    page.keyboard.press("PageDown")
    page.wait_for_function("() => document.getElementById('listing').scrollTop > 100")
    for survivor in own:
        page.keyboard.press("j")
        assert opened_id(page) == survivor["id"]
    page.keyboard.press("k")
    assert opened_id(page) == own[-2]["id"]
    page.goto(f"{run.address}#file/src%2Fjobs.rs/{own[-1]['line']}")
    page.keyboard.press("j")
    assert run.having(id=opened_id(page))[0]["line"] == own[-1]["line"]


def test_a_search_puts_first_what_it_names_whatever_the_verdict(page, run):
    killed = run.having(verdict="killed-by-test")[-1]
    function, place = killed["function"].rpartition("::")[2], f"{killed['file']}:{killed['line']}"
    by_place = run.having(file=killed["file"], line=killed["line"])
    page.goto(run.address)
    for words, named in [
        (killed["id"], [killed]),
        (killed["id"][:6].upper(), [killed]),
        (function, run.having(function=killed["function"])),
        (place, by_place),
        (place.removeprefix("src/"), by_place),
    ]:
        filters(page).fill("#search", words)
        found = page.locator("#results a.title").evaluate_all("all => all.map(it => it.hash.slice(1, 17))")
        assert set(found[: len(named)]) == {it["id"] for it in named}, words
    page.go_back()
    expect(page.locator("#search")).to_have_value("")


def test_one_control_undoes_all_filters_and_findings_stay(page, gate):
    page.goto(gate.address)
    expect(page.locator("#clear")).to_be_hidden()
    filters(page).check("[name=killed-by-test]")
    page.select_option("#mutator", "body")
    page.fill("#search", "nothing has this")
    expect(page.locator("#matches")).to_have_text("0 listed")
    expect(page.locator(".finding")).to_have_count(len(gate.json["findings"]))
    page.click("#clear")
    expect(page.locator("#matches")).to_contain_text(f"{len(gate.having(verdict='survived'))} listed")
    expect(page.locator("[name=killed-by-test]")).not_to_be_checked()


def test_the_matrix_the_header_and_the_causes_are_labelled(page, gate):
    page.goto(gate.address)
    expect(page.locator("#home")).to_contain_text("queue")
    expect(page.locator("#legend dt")).to_have_text(["unreached", "uninfected", "unnoticed", "reached"])
    assert "`" not in page.locator("body").inner_text()
    page.locator("#nav").get_by_text("Tests").click()
    page.locator("tbody a").last.click()
    expect(page.locator(".cells a").first).to_have_accessible_name(re.compile(r"line \d+: .+: \w+"))
    expect(page.locator(".cells a").first).to_contain_text("line ")


def test_the_theme_outlasts_a_reload(page, run):
    page.goto(run.address)
    page.click("#theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_an_empty_report_says_that_it_shows_nothing(page, empty):
    page.goto(empty.address)
    for key in "jknp":
        page.keyboard.press(key)
    expect(page.get_by_text("the tests judged no mutant").locator("visible=true")).to_have_count(1)
    page.goto(f"{empty.address}#0123")
    expect(page.get_by_role("alert")).to_have_text("This report has nothing at #0123.")


def test_a_large_report_builds_only_what_is_looked_at(page, large):
    page.goto(large.address)
    assert page.locator("*").count() < 5000
    last = large.having(verdict="survived")[-1]
    filters(page).fill("#search", last["id"])
    page.keyboard.press("Enter")
    expect(page.locator("#listing h2")).to_have_text(last["file"])


def test_accepted_old_inconclusive_and_settled_mutants_say_so(page, mixed):
    said = [
        ("accepted", "Accepted as known-gap: <b>not now</b>"),
        ("old", "cargo redden replay"),
        ("flaky", "red once in five"),
        ("witness", "Witness: tie(1). Original: 1. Mutant: 2."),
        ("same-code", "It compiles to the same code"),
    ]
    for mutant, (badge, sentence) in zip(mixed.ids, said, strict=True):
        page.goto(f"{mixed.address}#{mutant}")
        expect(page.locator("aside .badge")).to_contain_text(badge)
        expect(page.locator("aside")).to_contain_text(sentence)
    page.goto(mixed.address)
    expect(page.locator("#results .badge").first).to_contain_text("witness")
    usual = len(mixed.having(verdict="survived")) - 2 + 1
    expect(page.locator("#matches")).to_contain_text(f"{usual} listed")
    filters(page).check("[name=accepted]")
    page.check("[name=old]")
    expect(page.locator("#matches")).to_contain_text(f"{usual + 2} listed")
