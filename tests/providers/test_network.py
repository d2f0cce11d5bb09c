"""Proxies, certificates and addresses, as offices have them."""

import os
import ssl
from base64 import b64encode

import pytest
import trustme
from endpoint import Endpoint, Raw

# Loopback, but not a name that deskwork knows as this machine's. Nothing listens there.
ELSEWHERE = "http://127.0.0.2:9/v1"


@pytest.fixture(autouse=True)
def no_network_settings(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


@pytest.fixture
def call(make_team):
    def run(base_url):
        model = {"base_url": base_url, "name": "mock", "retry_for": 0}
        return make_team({"work": {"agent": "writer"}}, models={"default": model}).run("main")

    return run


@pytest.mark.parametrize(
    ("variable", "scheme"), [("HTTP_PROXY", "http://"), ("all_proxy", "http://"), ("http_proxy", "")]
)
def test_a_call_goes_through_the_proxy_with_its_password(call, endpoint, monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, f"{scheme}ann:secret@127.0.0.1:{endpoint.server_port}")
    endpoint.script("Done.")
    assert call(ELSEWHERE).output == {"work": "Done."}
    assert endpoint.paths == [f"{ELSEWHERE}/chat/completions"]
    assert endpoint.headers[0]["Proxy-Authorization"] == f"Basic {b64encode(b'ann:secret').decode()}"


def test_this_machine_and_hosts_in_no_proxy_are_reached_directly(call, endpoint, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{endpoint.server_port}")
    monkeypatch.setenv("NO_PROXY", "127.0.0.2")
    endpoint.script("Done.")
    assert call(endpoint.url).status == "succeeded"
    assert "cannot be reached" in call(ELSEWHERE).error
    assert endpoint.paths == ["/v1/chat/completions"]


def test_a_socks_proxy_is_named_as_the_cause(call, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:9")
    assert "SOCKS" in call(ELSEWHERE).error


def test_a_private_certificate_is_refused_until_its_authority_is_named(call, monkeypatch, tmp_path):
    authority, context, server = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Endpoint()
    authority.issue_cert("127.0.0.1").configure_cert(context)
    accept = server.get_request

    def accept_with_tls():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    server.get_request = accept_with_tls
    server.script("Done.")
    url = server.url.replace("http:", "https:")
    assert ("SSL_CERT_FILE" in call(url).error, server.requests) == (True, [])

    authority.cert_pem.write_to_path(tmp_path / "office.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "office.pem"))
    assert call(url).output == {"work": "Done."}
    server.stop()


def test_a_password_in_the_address_is_sent_and_never_shown(call, endpoint):
    endpoint.script(Raw(503, b""))
    run = call(endpoint.url.replace("//", "//ann:secret@") + "/")
    assert endpoint.headers[0]["Authorization"] == f"Basic {b64encode(b'ann:secret').decode()}"
    assert (endpoint.paths, "HTTP 503" in run.error, "secret" in run.error) == (["/v1/chat/completions"], True, False)


def test_a_web_page_in_place_of_a_reply_is_quoted(call, endpoint):
    endpoint.script(Raw(200, "<html>请先登录</html>".encode(), {"Content-Type": "text/html"}))
    assert "not a chat completion: <html>请先登录" in call(endpoint.url).error
