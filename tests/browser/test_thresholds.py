"""The threshold component in Chromium, against Python's numbers."""

import re

import pytest
from playwright.sync_api import expect

from markerscope.core.evaluation.bands import bands
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs
from markerscope.data_samples.cohorts import open_cohort
from support.browser import go_to, idle

SAMPLE, COLUMN = "simulated-viral", "lymphocytes"


@pytest.fixture(scope="module")
def scores():
    """Lower is worse, with ties, gaps and rare events."""
    return Scores.from_column(open_cohort(SAMPLE), COLUMN)


@pytest.fixture(scope="module")
def tuning(browser, server):
    """The page, and the messages that it has sent to the server."""
    with browser.new_context(viewport={"width": 1366, "height": 1100}) as context:
        page, sent = context.new_page(), []
        page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
        page.goto(server)
        page.locator(f".st-key-open-{SAMPLE} button").first.click()
        page.get_by_role("radio", name="A column").click()
        idle(page)
        page.get_by_role("combobox", name="Column").fill(COLUMN)
        page.get_by_role("option", name=COLUMN).click()
        idle(page)
        go_to(page, "Thresholds")
        expect(page.locator(".distribution")).to_contain_text(COLUMN)
        yield page, sent


def handle(page, name):
    return page.get_by_role("slider", name=f"Rule-{name} cut-off")


def agreed(page, scores, prevalence=None):
    """Python's bands at the handles, having checked that the page shows the same."""
    out, into = (float(handle(page, name).get_attribute("aria-valuenow")) for name in ("out", "in"))
    result = bands(scores, Cutoffs(rule_out=out, rule_in=into), prevalence=prevalence)
    shown = page.locator(".cutoffs tbody tr > *").all_text_contents()
    assert shown == [str(cell) for cell in result.table().to_numpy().ravel()]
    dots = page.locator(".cutoffs .dots").evaluate_all(
        "all => all.map(one => one.getAttribute('d').split('M').length - 1)"
    )
    assert dots == [count for band in zip(*result.per_thousand, strict=True) if any(band) for count in band]
    rates = [float(text[:-1]) / 100 for text in page.locator(".rates b").all_text_contents()]
    splits = result.rule_out, result.rule_in
    assert rates == pytest.approx(
        [one.value for s in splits for one in (s.sensitivity, s.specificity)], abs=0.00501
    )
    return result


def test_dragging_updates_everything_and_sends_nothing_until_release(tuning, scores):
    page, sent = tuning
    box, track = handle(page, "out").bounding_box(), page.locator(".track").bounding_box()
    level = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, level)
    sent.clear()
    page.mouse.down()
    seen = set()
    for place in (-0.05, 0.1, 0.3, 1.05, 0.45):
        page.mouse.move(track["x"] + place * track["width"], level, steps=3)
        result = agreed(page, scores)
        seen.add((result.cutoffs, page.locator(".point.low").get_attribute("cx")))
    assert len({cutoffs for cutoffs, _ in seen}) == len({point for _, point in seen}) == 5
    assert not sent
    page.mouse.up()
    expect(page.locator(".answer")).to_contain_text(result.sentence)
    assert sent
    go_to(page, "Cohort")
    go_to(page, "Thresholds")
    assert agreed(page, scores).cutoffs == result.cutoffs


def test_the_keyboard_moves_patients_and_the_controls_move_the_handles(tuning, scores):
    page, _ = tuning
    page.get_by_role("radio", name="Youden").click()
    expect(page.locator(".cutoffs tbody")).to_contain_text("none")
    idle(page)
    before = agreed(page, scores)
    handle(page, "in").press("ArrowRight")
    after = agreed(page, scores)
    assert after.groups["intermediate"].events + after.groups["intermediate"].others > 0
    assert after.groups["low"] == before.groups["low"]
    expect(page.get_by_role("radio", name="By hand")).to_be_checked()
    idle(page)
    page.get_by_role("spinbutton", name=re.compile("Your prevalence")).fill("20")
    page.keyboard.press("Enter")
    expect(page.locator(".footnote")).to_contain_text("your prevalence of 20.0%")
    assert agreed(page, scores, 0.2).cutoffs == after.cutoffs
    page.get_by_role("spinbutton", name=re.compile("Your prevalence")).clear()
    page.keyboard.press("Enter")
    idle(page)
