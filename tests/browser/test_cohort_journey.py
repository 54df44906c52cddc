from playwright.sync_api import expect

from markerscope.data_samples.samples import SAMPLES
from support.browser import go_to, idle


def test_put_back_a_giveaway_then_shape_and_undo(page):
    table = SAMPLES["simulated-trauma"].build().table.iloc[:, :16]
    content = table.assign(XQ=table["MODS"].map({"yes": 7, "no": 3})).to_csv(index=False).encode()
    page.locator("input[type=file]").first.set_input_files(
        {"name": "t.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("button", name="Open and compare").click()
    page.wait_for_url("**/compare")
    go_to(page, "Cohort")
    expect(page.get_by_text("XQ matches the outcome in 61 of 61 patients")).to_be_visible()

    page.get_by_role("button", name="Put it back").click()
    expect(page.get_by_text("It is in use, as you asked")).to_be_visible()
    page.get_by_role("tab", name="Shape").click()
    page.get_by_role("combobox", name="Keep the rows where").click()
    page.get_by_role("option", name="age", exact=True).click()
    page.get_by_role("spinbutton", name="Value").fill("30")
    page.keyboard.press("Enter")
    kept = (table["age"] >= 30).sum()
    expect(page.get_by_text(f"Kept {kept} of 61 samples: those where age is at least 30")).to_be_visible()
    idle(page)
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".answer")).to_contain_text(f"Of {kept} patients")

    idle(page)
    page.locator(".st-key-undo-step-1 button").click()
    expect(page.locator(".answer")).to_contain_text("Of 61 patients")
