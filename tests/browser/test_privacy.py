"""One journey through every page, on a table whose names and labels are all markup."""

import os
import re
from types import SimpleNamespace

import pandas as pd
import pytest

from markerscope.core.workspace.saved import SavedWork
from markerscope.dashboard.navigation import GROUPS
from support.browser import go_to, idle
from support.cohorts import simulated
from support.journey import arrive, choose_file, restore, save, watched_dashboard
from support.reports import Page, pdf_text, squeezed, workbook_cells
from support.server import listener

TAG = "ZQX"
"""Starts every name and label, so that each can be found wherever it goes."""
VALUE = "1.2345678"
TEXT = """main => {
    const copy = main.cloneNode(true)
    copy.querySelectorAll("style, script, pre").forEach(code => code.remove())
    return copy.textContent
}"""


def markup(outside):
    return f"*a*<b>b</b>$c$:red[d]%{{x}}\"e'#f![g]({outside}/g)<a href='{outside}'>h</a>"


def hostile_table(suffix):
    table = simulated(n=90, markers=5, studies=2).table
    table.loc[0, "m0"] = float(VALUE)
    columns = {
        "id": [f"={TAG}{suffix}{row}" for row in range(90)],
        "died": table["y"],
        "study": f"={TAG}{suffix}" + table["study"],
        "SOFA": table["SOFA"],
        f"={TAG}{suffix}ward": [f"={TAG}{suffix}{row % 3}" for row in range(90)],
    }
    return pd.DataFrame(
        columns | {f"={TAG}{suffix}{name}": table[name] for name in table.filter(regex=r"m\d")}
    )


def with_hostile_roles(content, suffix):
    """The saved cohort again, with markup in the names that roles are proposed from, and in its own."""
    (cohort,) = SavedWork.from_bytes(content).cohorts.values()
    tagged = {name: f"={TAG}{suffix}{name}" for name in ("id", "died", "study", "SOFA", "yes", "no")}
    table = cohort.table.assign(died=cohort.table["died"].astype("str").map(tagged)).rename(columns=tagged)
    roles = {"id": tagged["id"], "outcome": tagged["died"], "event": tagged["yes"], "study": tagged["study"]}
    roles = cohort.roles.but(**roles, comparators={tagged["SOFA"]: "higher"})
    cohort = cohort.but(name=f"{TAG}{suffix}", table=table, roles=roles)
    return SavedWork({cohort.name: cohort}, {cohort.name: cohort}, cohort.name).to_bytes()


def look_around(page, title, seen):
    """Note the text of each tab with its expanders open, and fetch each CSV."""
    main, done = page.get_by_test_id("stMain"), set()
    while True:
        for _ in range(main.locator("details:not([open]) > summary:visible").count()):
            main.locator("details:not([open]) > summary:visible").first.click()
            idle(page)
        seen.texts.append((title, main.evaluate(TEXT)))
        for button in main.get_by_test_id("stDownloadButton").get_by_role("button", name="CSV").all():
            with page.expect_download() as download:
                button.dispatch_event("click")
            seen.sheets.append((title, download.value.path().read_text("utf-8-sig")))
        for frame in page.main_frame.child_frames:
            seen.texts.append((title, frame.locator("body").evaluate(TEXT)))
        done.update(main.get_by_role("tab", selected=True).all_inner_texts())
        waiting = [name for name in main.get_by_role("tab").all_inner_texts() if name not in done]
        if not waiting:
            return
        done.add(waiting[0])
        main.get_by_role("tab", name=waiting[0]).first.click()
        idle(page)


@pytest.fixture(scope="module")
def journey(browser, tmp_path_factory):
    seen = SimpleNamespace(texts=[], sheets=[], requests=[], blocked=[], reports={})
    with (
        listener() as seen.outside,
        watched_dashboard(tmp_path_factory.mktemp("journey")) as seen.server,
        browser.new_context(viewport={"width": 1366, "height": 900}) as context,
    ):
        seen.markup = markup(seen.outside.address)
        context.on("request", lambda request: seen.requests.append(request.url))
        context.on("console", lambda line: "Content Security" in line.text and seen.blocked.append(line.text))
        page = arrive(context, seen.server.address)
        # The blank lines take it past the size at which uploads usually go to a temporary file.
        content = hostile_table(seen.markup).to_csv(index=False) + (" " * 1000 + "\n") * 1100
        choose_file(page, "ward.csv", content.encode())
        page.get_by_role("button", name="Open and compare").wait_for()
        look_around(page, "Start", seen)
        page.get_by_role("button", name="Open and compare").click()
        page.wait_for_url("**/compare")
        idle(page)
        restore(page, with_hostile_roles(save(page), seen.markup))
        for title in (name.title() for group in GROUPS.values() for name in group):
            go_to(page, title)
            look_around(page, title, seen)
        page.get_by_text("Include each patient's id").click()
        page.get_by_text("lists every patient").wait_for()
        for label in "PDF", "Web page", "Excel tables":
            with page.expect_download() as download:
                page.get_by_role("button", name=label).click()
            seen.reports[label] = download.value.path().read_bytes()
    return seen


def test_browser_and_server_contact_nothing_but_the_app(journey):
    ours = (f"{journey.server.address}/", f"blob:{journey.server.address}/", "data:")
    assert len(journey.requests) > 20
    assert [url for url in journey.requests if not url.startswith(ours)] == []
    assert journey.blocked == journey.outside.calls == journey.server.events("network") == []


def test_no_patient_value_reaches_the_disk_or_the_log(journey):
    compiled = re.compile(r"__pycache__|numba|matplotlib/fontlist|^/dev/null$")
    assert [path for path in journey.server.events("write") if not compiled.search(path)] == []
    files = [path for path in journey.server.disk.rglob("*") if path.is_file()]
    assert "markerscope is at" in (journey.server.disk / "log").read_text()
    assert [path for path in files if re.search(f"{TAG}|{VALUE}".encode(), path.read_bytes())] == []


def test_names_and_labels_stay_text_on_every_page(journey):
    typed, faults = journey.markup.replace(" ", ""), set()
    for title, text in journey.texts:
        for after in re.sub(r"[\s\u200b]", "", text).split(TAG)[1:]:
            rest = after[len(os.path.commonprefix([after, typed])) :]  # noqa: RUF071
            if not after.startswith(typed) and not rest.startswith("…"):
                faults.add((title, after[:60]))
    assert sorted(faults) == []
    assert len({title for title, text in journey.texts if TAG in text}) == sum(map(len, GROUPS.values()))


def test_no_download_holds_a_formula(journey):
    assert sum(f"'={TAG}" in sheet for _, sheet in journey.sheets) > 5
    assert [title for title, sheet in journey.sheets if re.search(r'(^|,)"?=', sheet, re.MULTILINE)] == []


def test_the_reports_keep_names_and_ids_as_text(journey):
    cells = workbook_cells(journey.reports["Excel tables"])
    assert "f" not in {cell.data_type for cell in cells}
    page, pdf = Page(journey.reports["Web page"]), journey.reports["PDF"]
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert b"/URI" not in pdf
    for text in page.text, pdf_text(pdf), " ".join(str(cell.value) for cell in cells):
        for name in "SOFA", "m0", "89":
            assert squeezed(f"={TAG}{journey.markup}{name}") in squeezed(text)
