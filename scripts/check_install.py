"""Checks that an installed skillshelf serves its pages, from a scratch home: check_install.py PROGRAM"""

import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from urllib.parse import urljoin

with tempfile.TemporaryDirectory() as home:
    skill = Path(home, ".claude", "skills", "socks", "SKILL.md")
    skill.parent.mkdir(parents=True)
    skill.write_text("---\ndescription: Sorts socks\n---\n", "utf-8")
    command = [sys.argv[1], "serve", "--home", home, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line.strip() for line in server.stdout or () if line.startswith("http"))
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            while 'id="scan"' in browser.open(link, timeout=30).read().decode():
                time.sleep(0.1)
            for url, expected in (
                (link, "skillshelf"),
                (f"{link}catalog", ">socks</a>: Sorts socks"),
                (urljoin(link, "/static/vendor/htmx.min.js"), "htmx"),
            ):
                if expected not in browser.open(url, timeout=30).read().decode():
                    sys.exit(f"{url} does not show {expected!r}")
        finally:
            server.terminate()
print(f"{sys.argv[1]} serves its pages")
