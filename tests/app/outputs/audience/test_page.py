"""The page in Chromium, at the size of a phone."""

import re
import shutil
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

from taf_engine.events import Announcement, Blank, Committed, Ready, Withdrawn

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 360, "height": 640}) as context:
        page, errors, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert errors == []
    assert all(url.startswith(("http://127.0.0.1:", "file:")) for url in requests)


def lines(page):
    return expect(page.locator("main p"))


def test_a_late_joiner_gets_the_history_and_a_screen_reader_only_new_whole_sentences(page, room):
    room.start(shared=True)
    room.say("Eins.", "Zwei.")
    page.goto(room.server.address())
    lines(page).to_have_text(["Eins.", "Zwei."])
    room.say("Drei.")
    room.server(Committed(3, "de", "Vie", 1))
    lines(page).to_have_text(["Eins.", "Zwei.", "Drei.", "Vie"])
    expect(page.get_by_role("log")).to_have_text("Drei.")
    room.server(Withdrawn(2))
    lines(page).to_have_text(["Eins.", "Zwei.", "Vie"])
    expect(page.get_by_role("log")).to_have_text("")


def test_a_viewer_picks_language_size_and_contrast_and_they_are_remembered(page, room):
    room.say("Eins.")
    page.goto(room.server.address())
    page.get_by_label("Language").select_option("ar")
    page.get_by_label("Larger text").click()
    page.get_by_label("Contrast").select_option("high")
    page.reload()
    lines(page).to_have_text(["مرحبا"])
    for name, value in {
        "direction": "rtl",
        "font-size": "28.8px",
        "color": "rgb(255, 255, 0)",
    }.items():
        expect(page.locator("main")).to_have_css(name, value)
    page.get_by_label("Language").select_option("en")
    lines(page).to_have_text(["source 0"])


def test_it_follows_the_talk_unless_the_viewer_has_scrolled_back(page, room):
    room.say(*(f"Satz {number}." for number in range(60)), "W" * 80)
    page.goto(room.server.address())
    expect(page.locator("main p").last).to_be_in_viewport()
    assert page.evaluate(
        "[document.documentElement, captions].every(box => box.scrollWidth <= 360)"
    )
    page.mouse.move(100, 300)
    page.mouse.wheel(0, -9000)
    expect(page.get_by_text("Satz 0.")).to_be_in_viewport()
    room.say("Neu.")
    lines(page).to_have_count(62)
    expect(page.get_by_text("Satz 0.")).to_be_in_viewport()
    page.get_by_role("button", name="Latest").click()
    expect(page.locator("main p").last).to_be_in_viewport()


def test_after_a_restart_nothing_is_lost_or_doubled(page, room):
    room.say("Eins.")
    page.goto(room.server.address())
    lines(page).to_have_count(1)
    room.stop()
    expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    room.say("Zwei.")
    room.start()
    lines(page).to_have_text(["Eins.", "Zwei."])
    room.start(fresh=True)
    room.say("Drei.")
    lines(page).to_have_text(["Eins.", "Zwei.", "Drei."])


def test_markup_stays_text(page, room):
    markup = '<img src=x onerror="oops()"></script><b>&amp; {{feed}}'
    room.say(markup)
    room.server(Announcement(markup))
    page.goto(room.server.address())
    lines(page).to_have_text([markup])
    expect(page.get_by_role("alert")).to_have_text(markup)
    assert page.locator("img, b").count() == 0


def test_a_saved_obs_page_opened_before_the_server_exists_connects_later(page, room, tmp_path):
    (tmp_path / "obs.html").write_bytes(
        urllib.request.urlopen(room.server.address(path="/obs")).read()
    )
    room.say("Alt.")
    room.stop()
    page.goto((tmp_path / "obs.html").as_uri())
    expect(page.locator("#state")).to_have_text("Reconnecting…")
    room.start(shared=True)
    room.server(Committed(9, "de", "Hallo", 1))
    lines(page).to_have_text(["Hallo"])
    expect(page.locator("body")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(page.locator("header")).to_be_hidden()
    room.server(Blank(True))
    lines(page).to_have_count(0)
    room.server(Committed(9, "de", " geheim", 1))
    room.server(Announcement("Pause"))
    expect(page.get_by_role("alert")).to_have_text("Pause")
    room.server(Blank(False))
    room.server(Committed(9, "de", " weiter", 1))
    lines(page).to_have_text(["weiter"])


LINE_STARTS = """() => {
  const node = document.querySelector("main span").firstChild;
  const range = new Range(), starts = new Map();
  for (let index = node.length - 1; index >= 0; index--) {
    range.setStart(node, index);
    range.setEnd(node, index + 1);
    starts.set(Math.round(range.getBoundingClientRect().bottom / 10), node.data[index]);
  }
  return [...starts.values()];
}"""


def test_japanese_wraps_with_no_spaces_in_its_own_fonts_and_no_line_starts_with_closing_punctuation(
    page, room
):
    text = "".join("あ" * (number % 5) + "「ニュース。」" for number in range(40))
    room.server(Ready((), "cpu", "zh", ("ja",)))
    room.server(Committed(0, "ja", text, 1))
    page.goto(room.server.address())
    lines(page).to_have_text([text])
    starts = page.evaluate(LINE_STARTS)
    assert len(starts) > 5
    assert not set(starts) & set("ュー。」")
    expect(page.locator("main span")).to_have_css("font-family", re.compile("^.Noto Sans CJK JP"))
