from playwright.sync_api import expect

from support.browser import go_to, idle


def test_typed_genes_survive_a_change_of_page_and_meet_an_uploaded_library(page):
    go_to(page, "Pathways")
    page.get_by_role("button", name="Try the trauma paper").click()
    expect(page.locator(".answer")).to_contain_text("No gene set is enriched")
    go_to(page, "Harmonise")
    go_to(page, "Pathways")
    page.get_by_test_id("stMain").get_by_text("My GMT file").click()
    idle(page)
    others = "\t".join(f"other-{number}" for number in range(50))
    content = f"*granules*\t\tGPI\tVAT1\tMANBA\nrest\t\t{others}\n".encode()
    upload = page.get_by_test_id("stMain").locator("input[type=file]")
    upload.set_input_files({"name": "mine.gmt", "mimeType": "text/plain", "buffer": content})
    expect(page.locator(".answer")).to_contain_text("is enriched: *granules*, through GPI, MANBA and VAT1")
