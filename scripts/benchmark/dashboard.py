"""The running server, as a browser sees it."""

import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urljoin

from playwright.sync_api import Page, sync_playwright

from benchmark.server import Server, serving
from benchmark.subject import Subject

_IDLE_SECONDS = 30
_PATIENCE_SECONDS = 300
_PAUSE_SECONDS = 1.5  # between a user's clicks
_BULKY_SKILL = "skillshelf-benchmark"
_BURST_FILES = 20_000
_LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"
# Playwright's own waits look only twice a second after a while, which would blur the figure.
_PART_HAS_COME = """(part) => new Promise((resolve) => {
  const check = () => part.querySelector(":scope > [aria-busy]") || resolve();
  new MutationObserver(check).observe(part, { childList: true, subtree: true, attributes: true });
  check();
})"""
_SEARCHES = {
    "a name on the Overview": "/?why=review",
    "a request on the Overview": "/?why=fill+in+a+PDF+form",
    "a request on Fit": "/fit?q=fill+in+a+PDF+form",
}
# Timed inside the page, from the click until the frame after the switch has turned.
_SWITCH = """(button) => new Promise((resolve) => {
  const started = performance.now();
  new MutationObserver(() => requestAnimationFrame(() => resolve(performance.now() - started)))
    .observe(button, { attributeFilter: ["aria-checked"] });
  button.click();
})"""


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        context = browser.new_context()
        context.set_default_timeout(_PATIENCE_SECONDS * 1000)
        yield context.new_page()


def measure_dashboard(subject: Subject, runs: int, switched: str | None) -> Iterator[tuple[str, str]]:
    shutil.rmtree(subject.data, ignore_errors=True)
    with browser_page() as page:
        started = time.perf_counter()
        with serving(subject) as server:
            address = server.address
            page.goto(f"{address}/")
            yield "Start to first page, empty index", _since(started)
            page.wait_for_selector("#verdict")
            yield "Start to overview, empty index", _since(started)
            _wait_for_part(page, "proposal")
            yield "Start to the Overview's advice, empty index", _since(started)
            _wait_for_part(page, "hints")
            yield "Start to the Overview's hints, empty index", _since(started)
            server.wait_until_quiet()
            yield from _pages(page, address, runs)
            yield from _searches(page, address, runs)
            if switched:
                yield "A switch", _switch(page, address, switched, runs)
                yield from _overview_after_switch(page, address, switched, runs)
                yield from _burst(page, address, subject.home / ".claude" / "skills" / _BULKY_SKILL)
            page.goto(f"{address}/")
            yield "Idle server, one page open", f"{_idle_share(server):.2%} of a core"
            yield "Server's peak memory", f"{server.peak_megabytes:.0f} MB"


def _since(started: float) -> str:
    return f"{time.perf_counter() - started:.2f} s"


def _wait_for_part(page: Page, slot: str) -> None:
    """Waits until a part that loads after its page has come. It fails if the page has no such part."""
    page.locator(f".later[id^={slot}-]").evaluate(_PART_HAS_COME)


def wait_for_all_parts(page: Page) -> None:
    page.locator(".later > [aria-busy]").first.wait_for(state="detached")


def _overview_after_switch(page: Page, address: str, name: str, runs: int) -> Iterator[tuple[str, str]]:
    advice = []
    hints = []
    for _ in range(2 * runs):  # an even number leaves the skill as it was
        page.goto(f"{address}/skills?q={quote(name)}")
        _press_switch(page, name)
        time.sleep(_PAUSE_SECONDS)
        started = time.perf_counter()
        page.goto(f"{address}/")
        _wait_for_part(page, "proposal")
        advice.append(time.perf_counter() - started)
        _wait_for_part(page, "hints")
        hints.append(time.perf_counter() - started)
        wait_for_all_parts(page)
    yield "The Overview's advice after a switch", f"{statistics.median(advice):.2f} s"
    yield "The Overview's hints after a switch", f"{statistics.median(hints):.2f} s"


def _pages(page: Page, address: str, runs: int) -> Iterator[tuple[str, str]]:
    tabs = {}
    for link in page.locator("header nav a").all():
        title = link.text_content() or ""
        tabs[title.strip()] = link.get_attribute("href")
    page.goto(f"{address}/skills")
    tabs["One skill"] = page.locator("#rows a.name").first.get_attribute("href")
    for label, path in tabs.items():
        yield f"Page: {label}", _load_time(page, urljoin(address, path), runs)


def _searches(page: Page, address: str, runs: int) -> Iterator[tuple[str, str]]:
    for label, query in _SEARCHES.items():
        yield f"Search: {label}", _load_time(page, address + query, runs)


def _load_time(page: Page, url: str, runs: int) -> str:
    times = []
    for _ in range(runs + 1):
        page.goto(url)
        times.append(page.evaluate(_LOADED))
    return f"{statistics.median(times[1:]):.0f} ms (first {times[0]:.0f})"


def _switch(page: Page, address: str, name: str, runs: int) -> str:
    page.goto(f"{address}/skills?q={quote(name)}")
    times = []
    for _ in range(2 * runs):  # an even number leaves the skill as it was
        time.sleep(_PAUSE_SECONDS)
        times.append(_press_switch(page, name))
    return f"{statistics.median(times):.0f} ms"


def _press_switch(page: Page, name: str) -> float:
    """Presses a skill's switch, and returns the milliseconds until it has turned."""
    return float(page.get_by_role("switch", name=name, exact=True).first.evaluate(_SWITCH))


def _burst(page: Page, address: str, skill: Path) -> Iterator[tuple[str, str]]:
    """Yields how the pages fare while a skill is installed together with its packages."""

    def install() -> None:
        for number in range(_BURST_FILES):
            package = skill / "node_modules" / f"package-{number // 5}"
            package.mkdir(parents=True, exist_ok=True)
            (package / f"{number}.js").touch()
        (skill / "SKILL.md").write_text("Made by the benchmark", "utf-8")

    watching = page.context.new_page()
    watching.goto(f"{address}/skills?q={skill.name}")
    skill.mkdir()
    try:
        times = []
        installing = threading.Thread(target=install)
        installing.start()
        while installing.is_alive():
            page.goto(f"{address}/skills")
            times.append(page.evaluate(_LOADED))
        watching.wait_for_selector("#rows a.name")
        delay = time.time() - (skill / "SKILL.md").stat().st_mtime
        yield f"Slowest page while {_BURST_FILES:,} files are written", f"{max(times):.0f} ms"
        yield "Until an open page shows that skill", f"{delay:.1f} s"
    finally:
        watching.close()
        shutil.rmtree(skill)


def _idle_share(server: Server) -> float:
    server.wait_until_quiet()
    before = server.cpu_seconds
    time.sleep(_IDLE_SECONDS)
    return (server.cpu_seconds - before) / _IDLE_SECONDS
