"""The toolkit's HTTP, against a server that each test starts on loopback."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from validate_core.api import http

BOTH = pytest.mark.parametrize("send", [http.request, http.request_locally])


class Handler(BaseHTTPRequestHandler):
    """Answers with the status that the path names. /0 hangs up."""

    def do_GET(self):
        self.server.paths.append(self.path)
        if status := int(self.path[1:]):
            self.send_response(status)
            self.send_header("Location", "/200")
            self.end_headers()
            self.wfile.write(b'{"a": 1}')

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.paths, started.url = [], f"http://127.0.0.1:{started.server_port}"
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield started
        started.shutdown()


@BOTH
def test_a_redirect_is_returned_and_no_proxy_is_used(server, send, monkeypatch):
    # A proxy would be asked for the whole address.
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    response = send("GET", f"{server.url}/302", timeout=10, limit=100)
    assert (response.status, response.headers["Location"], server.paths) == (302, "/200", ["/302"])


@BOTH
def test_a_failure_is_a_response_whose_body_is_bounded(server, send):
    assert send("GET", f"{server.url}/500", timeout=10, limit=100).json() == {"a": 1}
    response = send("GET", f"{server.url}/404", timeout=10, limit=3)
    assert (response.status, response.body, response.json()) == (404, b'{"a', None)


@BOTH
def test_a_dropped_connection_is_no_response(server, send):
    with pytest.raises(http.NoResponse, match="closed connection") as raised:
        send("GET", f"{server.url}/0", timeout=10, limit=100)
    assert not raised.value.is_untrusted


@pytest.mark.parametrize("host", ["192.0.2.1", "localhost.invalid"])
def test_a_local_request_refuses_other_hosts_before_it_connects(host, monkeypatch):
    monkeypatch.setattr(socket, "create_connection", lambda *_: pytest.fail("it connected"))
    with pytest.raises(ValueError, match=host):
        http.request_locally("GET", f"http://{host}/", timeout=1, limit=1)
