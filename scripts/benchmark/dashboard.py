"""The running server, as a browser sees it."""

import os
import shutil
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urljoin

from playwright.sync_api import Page, sync_playwright

from benchmark.subject import SKILLSHELF, Subject

_IDLE_SECONDS = 30
_BULKY_SKILL = "skillshelf-benchmark"
_BURST_FILES = 20_000
_LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"
# Timed inside the page, from the click until the frame after the switch has turned.
_SWITCH = """(button) => new Promise((resolve) => {
  const started = performance.now();
  new MutationObserver(() => requestAnimationFrame(() => resolve(performance.now() - started)))
    .observe(button, { attributeFilter: ["aria-checked"] });
  button.click();
})"""


def measure_dashboard(subject: Subject, runs: int, switched: str | None) -> Iterator[tuple[str, str]]:
    shutil.rmtree(subject.data, ignore_errors=True)
    command = [SKILLSHELF, "serve", "--port", "0", "--no-browser"]
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_context().new_page()
        started = time.perf_counter()
        server = subprocess.Popen(
            command, cwd=subject.project, env=subject.environment, stdout=subprocess.PIPE, text=True
        )
        try:
            link = next(line.strip() for line in server.stdout or () if line.startswith("http"))
            page.goto(link)
            yield "Start to first page, empty index", f"{time.perf_counter() - started:.2f} s"
            page.wait_for_selector("#verdict", timeout=300_000)
            yield "Start to overview, empty index", f"{time.perf_counter() - started:.2f} s"
            _wait_until_quiet(server.pid)
            address = link.removesuffix("/")
            yield from _pages(page, address, runs)
            if switched:
                yield "A switch", _switch(page, address, switched, runs)
                yield from _burst(page, address, subject.home / ".claude" / "skills" / _BULKY_SKILL)
            page.goto(address)
            yield "Idle server, one page open", f"{_idle_share(server.pid):.2%} of a core"
            yield "Server's peak memory", f"{_peak_megabytes(server.pid):.0f} MB"
        finally:
            server.terminate()
            server.wait()


def _pages(page: Page, address: str, runs: int) -> Iterator[tuple[str, str]]:
    tabs = {
        (link.text_content() or "").strip(): link.get_attribute("href") for link in page.locator("header nav a").all()
    }
    page.goto(f"{address}/skills")
    tabs["One skill"] = page.locator("#rows a.name").first.get_attribute("href")
    for label, path in tabs.items():
        times = []
        for _ in range(runs + 1):
            page.goto(urljoin(address, path))
            times.append(page.evaluate(_LOADED))
        yield f"Page: {label}", f"{statistics.median(times[1:]):.0f} ms (first {times[0]:.0f})"


def _switch(page: Page, address: str, name: str, runs: int) -> str:
    page.goto(f"{address}/skills?q={quote(name)}")
    times = []
    for _ in range(2 * runs):  # an even number leaves the skill as it was
        time.sleep(1.5)
        times.append(page.get_by_role("switch", name=name, exact=True).first.evaluate(_SWITCH))
    return f"{statistics.median(times):.0f} ms"


def _burst(page: Page, address: str, skill: Path) -> Iterator[tuple[str, str]]:
    """A skill is installed together with its packages, while pages are being loaded."""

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
        installing, times = threading.Thread(target=install), []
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


def _idle_share(pid: int) -> float:
    _wait_until_quiet(pid)
    before = _cpu_seconds(pid)
    time.sleep(_IDLE_SECONDS)
    return (_cpu_seconds(pid) - before) / _IDLE_SECONDS


def _wait_until_quiet(pid: int) -> None:
    """The overview works out its next actions after it has loaded."""
    spent = 0.0
    while _cpu_seconds(pid) - spent > 0.1:
        spent = _cpu_seconds(pid)
        time.sleep(2)


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
