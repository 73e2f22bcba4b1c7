import pytest

from skillshelf.web.guards import load_token


def test_reading_needs_the_token(client):
    client.cookies.clear()
    assert client.get("/").status_code == 401
    assert client.get("/?token=wrong").status_code == 401


def test_the_token_is_traded_for_a_cookie_and_leaves_the_address(client):
    client.cookies.clear()
    response = client.get("/skills?q=a&token=secret", follow_redirects=False)
    assert response.headers["location"] == "/skills?q=a"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert client.get("/").status_code == 200


def test_the_token_is_private_and_survives_a_restart(tmp_path):
    assert load_token(tmp_path) == load_token(tmp_path)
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
    form = {"skill": home.view().inventory.find("socks").id, "to": "off"}
    assert client.post("/switch", data=form, headers=headers).status_code == status
    assert path.exists() == (status == 403)


def test_an_oversized_request_is_refused(client):
    assert client.post("/switch", data={"skill": "x" * 1_000_001}).status_code == 413


@pytest.mark.parametrize("path", ["/", "/docs", "/static/app.js"])
def test_every_answer_carries_the_content_security_policy(client, path):
    assert client.get(path).headers["content-security-policy"].startswith("default-src 'self'")
