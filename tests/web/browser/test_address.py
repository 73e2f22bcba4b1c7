import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect


def query(page):
    return page.url.partition("?")[2]


def test_a_search_a_filter_and_an_agent_are_one_step_back_each(home, visit):
    home.write({".codex/config.toml": ""})
    home.skill("alpha")
    page = visit("/skills")
    page.keyboard.press("/")
    for typed in ("a", "al", "alp"):
        page.keyboard.type(typed[-1])
        page.wait_for_url(f"**/skills?q={typed}")
    page.keyboard.press("Tab")
    page.get_by_label("Show").select_option("described")
    page.wait_for_url("**show=described")
    page.locator("#agent").select_option("codex")
    expect(page.get_by_role("heading", name="No skill matches")).to_be_visible()
    assert query(page) == "q=alp&show=described&agent=codex"

    for field, value, left in (("#agent", "claude-code", "q=alp&show=described"), ("#show", "", "q=alp")):
        page.evaluate("history.back()")
        expect(page.locator(field)).to_have_value(value)
        expect(page.get_by_role("switch")).to_have_count(1)
        assert query(page) == left
    page.evaluate("history.back()")
    expect(page.locator("#search")).to_have_value("")
    page.wait_for_load_state()
    page.evaluate("history.forward()")
    expect(page.locator("#search")).to_have_value("alp")


def test_a_second_form_does_not_lose_what_the_first_is_still_asking_for(home, visit):
    home.skill("alpha")
    home.skill("bravo")
    page = visit("/skills")
    page.route("**/skills?q=brav", lambda _: None)  # never answered
    with page.expect_request("**/skills?q=brav"):
        page.locator("#search").fill("brav")
    page.get_by_label("Window").fill("2M")
    page.keyboard.press("Enter")
    expect(page.locator("#gauges")).to_contain_text("2M")
    assert query(page) == "q=brav&window=2M"
    expect(page.get_by_role("switch")).to_have_count(1)


def test_another_local_server_gets_no_token_and_a_plain_bookmark_works(home, visit):
    home.skill("socks")
    page, seen = visit("/skills"), []
    origin, token = re.match(r"(http://[^/]+)/(\w+)/", page.url).groups()

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(str(self.headers))
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        with page.expect_navigation():
            page.evaluate("(port) => location.assign(`http://127.0.0.1:${port}/`)", other.server_port)
        other.shutdown()
    assert seen
    assert (token in "".join(seen), page.evaluate("localStorage.length"), page.context.cookies()) == (False, 0, [])
    for bookmark in ("/skills?q=socks", f"/{'0' * 32}/skills?q=socks"):
        page.goto(origin + bookmark)
        expect(page).to_have_url(f"{origin}/{token}/skills?q=socks")
