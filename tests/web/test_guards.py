import re

import pytest

from lacking import need
from skillshelf.actions.serving import load_token
from skillshelf.analysis.search.lookup import resolve


@pytest.mark.parametrize("path", ["/", "/skills", "/?token=secret", "/wrong/", "/secrets/", "/wrong/secret/"])
def test_reading_needs_the_token(client, path):
    response = client.get(f"http://127.0.0.1:7545{path}", headers={"Cookie": "skillshelf-7545=secret"})
    assert response.status_code == 401
    assert "secret" not in response.text


def test_the_link_works_without_a_cookie_or_a_script_and_is_sent_to_no_other_site(client):
    response = client.get("/", follow_redirects=False)
    assert (response.status_code, response.headers["referrer-policy"]) == (200, "same-origin")
    assert "set-cookie" not in response.headers
    links = set(re.findall(r'(?:href|hx-get|hx-post)="(/[^"]*)"', response.text))
    assert {link.split("/")[1] for link in links} == {"secret", "static"}


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b"short\n", b"x" * 43])
def test_a_token_file_that_holds_anything_else_is_replaced(tmp_path, content):
    (tmp_path / "token").write_bytes(content)
    assert re.fullmatch("[0-9a-f]{32}", token := load_token(tmp_path))
    assert load_token(tmp_path) == token


def test_the_token_is_private_and_survives_a_restart(tmp_path):
    assert load_token(tmp_path) == load_token(tmp_path)
    need("POSIX permissions")
    assert (tmp_path / "token").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("host", ["example.com:7545", "127.0.0.1.example.com:7545", ""])
def test_another_host_name_is_refused(client, host):
    assert client.get("/", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://127.0.0.1:8000"}, 403),
        ({}, 403),
        ({"Origin": "http://127.0.0.1:7545"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_only_our_own_pages_can_change_anything(home, client, headers, status):
    path = home.skill("socks")
    del client.headers["Sec-Fetch-Site"]
    form = {"skill": resolve(home.view().inventory, "socks").id, "to": "off"}
    assert client.post("/switch", data=form, headers=headers).status_code == status
    assert path.exists() == (status == 403)


def test_an_oversized_request_is_refused(client):
    assert client.post("/switch", data={"skill": "x" * 1_000_001}).status_code == 413


@pytest.mark.parametrize("path", ["/", "/secret/", "/secret/docs", "/static/app.js"])
def test_every_answer_carries_the_content_security_policy(client, path):
    assert (
        client.get(f"http://127.0.0.1:7545{path}").headers["content-security-policy"].startswith("default-src 'self'")
    )
