import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from services import postgres_url, s3_endpoint  # noqa: F401
from tool_steps import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            SimpleNamespace(
                method=self.command,
                path=address.path,
                query=dict(parse_qsl(address.query)),
                headers=self.headers,
                body=body,
            )
        )
        status, content, headers = self.server.replies.get(address.path, (404, "no such page", {}))
        if status is None:
            return
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.requests = []
        self.replies = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def on(self, path, content="", status=200, **headers):
        """A status of None hangs up without an answer."""
        self.replies[path] = (status, content, {name.replace("_", "-"): value for name, value in headers.items()})
        return self.url + path

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


@pytest.fixture
def site():
    with Site() as started:
        yield started


@pytest.fixture
def other_site():
    with Site() as started:
        yield started
