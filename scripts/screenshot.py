"""Renders the demo's Overview, with a cut skill and its fixes, to docs/demo.png. It needs .venv and Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parent.parent / "docs" / "demo.png"
SIZE_LIMIT = 200_000


def render(link: str, program: str) -> bytes:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        page = browser.new_page(viewport={"width": 1280, "height": 1040}, color_scheme="light")
        page.goto(link)
        page.locator("#poll[data-htmx-powered]").wait_for(state="attached")
        page.locator("#search").fill("pricing-page")
        page.locator(".fixes li").first.wait_for()
        return page.screenshot(animations="disabled")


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
