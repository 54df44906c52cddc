"""`md`, `table` and the content-security policy, on a page of their own behind the real gate."""

import json
import random
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.browser import idle
from support.server import APP, listener, streamlit_run

PAGE = """
import json, pathlib
import pandas as pd, plotly.graph_objects as go, streamlit as st
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md

given = json.loads(pathlib.Path("given.json").read_text())
view = st.query_params["view"]
if view == "text":
    with st.container(key="texts"):
        for number, text in enumerate(given["texts"]):
            st.markdown(md(text))
            if number < given["labelled"]:
                st.button(md(text), key=str(number))
                st.markdown(f":orange[**{md(text)}**]")
if view == "unescaped":
    st.markdown(f"![x]({given['outside']}/image.png)")
if view == "rich":
    st.html(pathlib.Path("style.css"))
    st.plotly_chart(go.Figure(go.Scattergl(x=[1, 2], y=[1, 2])))
    table(pd.DataFrame({"=name": ["=1+1", "Tromsø"]}), "my table")
    script = "export default c => { c.parentElement.querySelector('p').append('it ran') }"
    st.components.v2.component("probe", html="<p></p>", js=script)()
if view == "fault":
    float("SECRET" + "-VALUE")
"""
PIECES = [*"\\`*_[]()<>~$&|#:-+=!@./ \"'%{}^", "**", "1.", "a", "red", "smile", "www", "amp;", " -- "]


def hostile(outside):
    return [
        *("died: yes", "IL-6", "12:30", "0.85", "ends with:", "50% 'a' \"b\"", "=1+1", "#set page()"),
        *("CD4*CD8*x", "**bold** _it_ ~~gone~~ `code`", "a\\*b \\", "$x$ $$y$$", "<b>x</b> &amp; &#65;"),
        *(f"![x]({outside}/a.png)", f"[x]({outside})", f"<img src='{outside}/b'>", f"<{outside}>", outside),
        *(":red[x]", ":smile:", ":material/home:", ":streamlit:", "a:b ::c", "x]y[:z"),
        *("www.lab.invalid", "WWW.lab.invalid", "me@lab.invalid", "mailto:me@lab.invalid"),
        *("a -> b <- c <-> d -- e >= f <= g ~= h", "# one", "- one", "+ one", "1. one", "2) two", "> one"),
        *("---", "===", "| a | b |", "[^1]", "[x]: y"),
    ]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    shutil.copy(APP, folder)
    shutil.copy(Path(APP).parent / "assets" / "style.css", folder)
    shutil.copytree(Path(APP).with_name(".streamlit"), folder / ".streamlit")
    (folder / "shell.py").write_text(PAGE, encoding="utf-8")
    rng = random.Random(0)
    mixed = [" ".join("".join(rng.choices(PIECES, k=8)).split()) for _ in range(200)]
    with listener() as outside:
        texts = hostile(outside.address)
        given = {"texts": texts + mixed, "labelled": len(texts), "outside": outside.address}
        (folder / "given.json").write_text(json.dumps(given))
        with streamlit_run(folder / "app.py", folder=folder, env={"MARKERSCOPE_DEBUG": ""}) as server:
            server.given, server.outside, server.log = given, outside, folder / "log"
            yield server


@pytest.fixture
def view(browser, site):
    with browser.new_context() as context:
        page = context.new_page()
        page.blocked = []
        page.on("console", lambda line: "Content Security" in line.text and page.blocked.append(line.text))
        yield lambda name: page.goto(f"{site.address}/?view={name}") and page


def test_users_text_shows_as_typed(view, site):
    given, page = site.given, view("text")
    wanted = [text for n, text in enumerate(given["texts"]) for _ in range(3 if n < given["labelled"] else 1)]
    shown = page.locator(".st-key-texts p:visible")
    expect(shown).to_have_count(len(wanted))
    idle(page)
    assert [text.replace("\u200b", "") for text in shown.all_inner_texts()] == wanted
    assert page.locator(".st-key-texts").locator("a, img, code, em, del, li, .katex").count() == 0
    for ordinary in ("died: yes", "IL-6", "12:30"):
        expect(page.get_by_text(ordinary, exact=True).first).to_be_visible()
    assert page.blocked == site.outside.calls == []


def test_the_policy_stops_a_request_that_escaping_missed(view, site):
    page = view("unescaped")
    page.locator("img[alt=x]").wait_for(state="attached")
    idle(page)
    assert page.blocked
    assert site.outside.calls == []


def test_webgl_image_export_tables_and_components_work_under_the_policy(view):
    page = view("rich")
    expect(page.get_by_text("it ran")).to_be_visible()
    expect(page.locator("canvas.gl-canvas-context")).to_be_visible()
    expect(page.get_by_text("WebGL is not supported")).to_be_hidden()
    page.locator(".js-plotly-plot").hover()
    with page.expect_download() as image:
        page.locator(".modebar-btn[data-title^='Download']").click()
    assert image.value.path().read_bytes().startswith(b"\x89PNG")

    page.get_by_test_id("stDataFrame").hover()
    own_export = page.locator("[aria-label='Download as CSV']")
    expect(own_export).to_have_count(1)
    expect(own_export).to_be_hidden()
    with page.expect_download() as sheet:
        page.get_by_test_id("stDownloadButton").get_by_role("button").click()
    assert sheet.value.suggested_filename == "my-table.csv"
    assert sheet.value.path().read_text("utf-8-sig").split() == ["'=name", "'=1+1", "Tromsø"]
    assert page.blocked == []


def test_a_fault_shows_and_logs_no_value(view, site):
    page = view("fault")
    expect(page.get_by_test_id("stException")).to_contain_text("Your work is still open")
    log = site.log.read_text()
    assert "ValueError" in log
    assert "shell.py" in log
    assert "SECRET-VALUE" not in log + page.content()
