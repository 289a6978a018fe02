"""Small products to open, and servers that stand by to prove that nobody called."""

import contextlib
import importlib.util
import json
import socket

from validate_core.testing import require_tools, unavailable

#: Answers from `routes.json`: "[METHOD ]/path" to a body, or to [status, body or location].
SERVER = """
    import json, os, sys
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    ROUTES = json.load(open("routes.json"))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            names = (f"{self.command} {self.path}", self.path, "*")
            found = next((ROUTES[name] for name in names if name in ROUTES), [404, "nothing"])
            if os.path.isfile(self.path[1:]):
                found = open(self.path[1:]).read()
            status, body = [200, found] if isinstance(found, str) else found
            if body == "divide":
                body = 1 / 0
            if body == "needs a name" and "name" in json.loads(sent):
                status = 201
            self.send_response(status)
            if 300 <= status < 400:
                self.send_header("Location", body)
            kind = "javascript" if self.path.endswith(".js") else "html; charset=utf-8"
            self.send_header("Content-Type", "text/" + kind)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_DELETE = do_GET

    port = int(sys.argv[1] if sys.argv[1:] else os.environ["PORT"])
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    print(f"pid {os.getpid()}, listening on port {server.server_port}")
    server.serve_forever()
"""


def product(kind, routes, must_open=(), *, checks=(), **surface):
    """The files of a repository whose only checks are those of its surface."""
    settings = {
        "type": kind,
        "start": "python app.py {port}",
        "target": "http://127.0.0.1:{port}/",
        "must_open": list(must_open),
    }
    settings = {key: value for key, value in (settings | surface).items() if value}
    config = {"detect": False, "checks": list(checks), "surface": settings}
    return {
        "app.py": SERVER,
        "routes.json": json.dumps(routes),
        "validate.yaml": json.dumps(config, indent=1),
    }


def by_rule(ran, check_id="surface"):
    return {found["rule"]: found for found in ran.findings if found["id"] == check_id}


def require_browser():
    require_tools("chromium")
    if not importlib.util.find_spec("playwright"):
        unavailable("the extra `browser` is not installed")


@contextlib.contextmanager
def bystander(host="127.0.0.1"):
    """The port of a listener that must not be contacted within the block."""
    try:
        listener = socket.create_server((host, 0))
    except OSError:
        unavailable(f"this machine has no {host}")
    with listener:
        yield listener.getsockname()[1]
        listener.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            listener.accept()[0].close()
            raise AssertionError(f"the listener on {host} was contacted")
