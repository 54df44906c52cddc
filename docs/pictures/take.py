"""Takes the manual's pictures, of a simulated sample: PYTHONPATH=tests python docs/pictures/take.py"""

from pathlib import Path

from support.browser import chromium, go_to, idle, serve

HEIGHTS = {"Compare": 1035, "Cohort": 860, "Map": 1000, "Discover": 1005, "Thresholds": 1120, "Report": 900}


def take(page, name, height):
    path = Path(__file__).with_name(f"{name.lower()}.png")
    page.set_viewport_size({"width": 1280, "height": height})
    page.mouse.move(1279, 0)
    idle(page)
    page.wait_for_timeout(1000)
    page.screenshot(path=path)


with serve() as address, chromium() as browser:
    page = browser.new_page()
    page.goto(address)
    sample = page.get_by_role("button", name="Trauma and organ failure (simulated)")
    sample.wait_for()
    take(page, "Start", 860)
    sample.click()
    page.wait_for_url("**/compare")
    for title, height in HEIGHTS.items():
        go_to(page, title)
        take(page, title, height)
