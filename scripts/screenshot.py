"""Renders the demo's Overview, with the router on and its note for a request, to docs/demo.png.

It needs .venv and Chromium.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from skillshelf.demo.example import EXAMPLE_REQUEST

PICTURE = Path(__file__).parent.parent / "docs" / "demo.png"
SIZE_LIMIT = 200_000  # bytes
WIDTH = 1280  # pixels
MARGIN = 14


def render(link: str, program: str) -> bytes:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, color_scheme="light")
        page.goto(link)
        turn_router_on(page)
        page.goto(f"{link}?{urlencode({'window': '200k', 'why': EXAMPLE_REQUEST})}")
        page.locator("#router-status .good-text").wait_for()
        return down_to_the_search(page)


def turn_router_on(page: Page) -> None:
    page.locator("#poll[data-htmx-powered]").wait_for(state="attached")
    page.locator("#router-on").click()
    page.locator("#toast button.primary").click()
    page.locator("#router-status .good-text").wait_for()


def down_to_the_search(page: Page) -> bytes:
    """Returns a picture of the page's top, which ends below the search's result."""
    bottom = page.locator("#why").evaluate("search => search.getBoundingClientRect().bottom")
    return page.screenshot(animations="disabled", clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN})


def find_chromium() -> str:
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if program := shutil.which(name):
            return program
    sys.exit("This needs Chromium on PATH. On Debian: apt-get install chromium")


def main() -> None:
    program = find_chromium()
    command = [sys.executable, "-m", "skillshelf", "--demo", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            link = next((line.strip() for line in demo.stdout or () if line.startswith("http")), None)
            if not link:
                sys.exit("The demo did not start.")
            picture = render(link, program)
        finally:
            demo.terminate()
    if len(picture) > SIZE_LIMIT:
        sys.exit(f"The picture has {len(picture):,} bytes, over the limit of {SIZE_LIMIT:,}.")
    PICTURE.write_bytes(picture)
    print(f"Wrote {PICTURE}, {len(picture):,} bytes.")


if __name__ == "__main__":
    main()
