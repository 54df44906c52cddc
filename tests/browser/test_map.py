"""The lasso, placing patients and the downloads, in Chromium."""

import io
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.browser import go_to, idle
from support.cohorts import simulated
from support.journey import choose_file


def patients(n, prefix="P"):
    table = simulated(n, 6, signal=2).table.rename(columns={"y": "died"})
    return table.rename(index=lambda row: f"{prefix}{row}").rename_axis("id")


def open_map(page, table, method=None):
    choose_file(page.get_by_test_id("stMain"), "ward.csv", table.to_csv().encode())
    page.get_by_role("button", name="Open and review").click()
    page.wait_for_url("**/cohort")
    go_to(page, "Map")
    if method:
        page.get_by_role("radio", name=method).click()
    expect(page.locator(".gtitle").first).to_contain_text(method or "by died")
    idle(page)


def lasso_left_half(page):
    """Gives the horizontal coordinate at which the lasso cut the map."""
    area = page.locator(".js-plotly-plot .nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    ends = page.locator(".js-plotly-plot").first.evaluate("chart => chart.layout.xaxis.range")
    corners = [(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)]
    path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    page.mouse.move(*path[0])
    page.mouse.down()
    for corner in path[1:]:
        page.mouse.move(*corner, steps=2)
    page.mouse.up()
    expect(page.get_by_role("heading", name="Selected patients")).to_be_visible()
    idle(page)
    return sum(ends) / 2


def download(page, kind):
    with page.expect_download() as saved:
        page.locator(".st-key-figure-map").get_by_role("button", name=kind).click()
    assert saved.value.suggested_filename == f"map.{kind.lower()}"
    return saved.value.path().read_bytes()


def points(page):
    return pd.read_csv(io.BytesIO(download(page, "CSV")))


def selected(page):
    sentence = page.get_by_text("patients are selected").inner_text()
    return int(re.match(r"[\d,]+", sentence)[0].replace(",", ""))


def test_a_lasso_selects_the_patients_inside_it_and_keeps_them_as_a_subgroup(page):
    open_map(page, patients(60))
    across = points(page)["t-SNE 1"]
    edge = lasso_left_half(page)
    count = selected(page)
    assert 0 < count < 60 and count == pytest.approx((across < edge).sum(), abs=1)
    page.get_by_role("button", name="Keep as a subgroup").click()
    expect(page.get_by_test_id("stMain")).to_contain_text(f"subgroup · {count} patients")


def test_a_placed_patient_lands_on_their_twin_and_the_figure_downloads(page):
    open_map(page, patients(60), "PCA")
    page.get_by_text("Place another cohort").click()
    twin = patients(60, "new").drop(columns="died").iloc[[7]]
    choose_file(page.get_by_test_id("stMain"), "new.csv", twin.to_csv().encode())
    expect(page.locator(".legend")).to_contain_text("new")
    idle(page)
    places = points(page).set_index("label").filter(like="PC")
    assert len(places) == 61
    assert places.loc["new7"].tolist() == pytest.approx(places.loc["P7"].tolist(), abs=1e-4)

    drawing = ElementTree.fromstring(download(page, "SVG"))
    assert "PCA by died" in "".join(drawing.itertext())
    assert sum("point" in shape.get("class", "").split() for shape in drawing.iter()) == 61
    picture = Image.open(io.BytesIO(download(page, "PNG")))
    assert picture.width > 2000 and picture.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert len(picture.getcolors(2**24)) > 100


def test_ten_thousand_patients_are_drawn_by_webgl_and_can_be_lassoed(page):
    open_map(page, patients(10_000), "PCA")
    kinds = page.locator(".js-plotly-plot").evaluate("chart => chart.data.map(trace => trace.type)")
    assert set(kinds) == {"scattergl"}
    across = points(page).filter(like="PC1").squeeze()
    edge = lasso_left_half(page)
    assert selected(page) == pytest.approx((across < edge).sum(), rel=0.02)


def test_three_patients_get_a_map_and_the_reason_that_it_is_pca(page):
    open_map(page, patients(60).groupby("died").head(2).head(3))
    expect(page.get_by_test_id("stMain")).to_contain_text("these 3 are shown by PCA")
    expect(page.locator(".scatterlayer .point")).to_have_count(3)
