"""GitHub's issue comments and GitLab's notes on loopback, as their REST documentation has them."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

TOKEN = "loopback-token-0123456789"
PROJECT = "acme/tally"
_GITHUB = re.compile(r"/repos/acme/tally/issues/(?:(\d+)/comments|comments/(\d+))")
_GITLAB = re.compile(r"/api/v4/projects/acme%2Ftally/((?:issues|merge_requests)/\d+)/notes/?(\d*)")


class Trouble(NamedTuple):
    """The answer to the next request with `method`. With no status, the connection drops."""

    method: str
    status: int | None
    headers: tuple = ()
    message: str = "trouble"
    #: The request is carried out all the same.
    carried_out: bool = False


class ForgeServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: Each has `id`, `body`, `mine` and `thread`, such as "issues/7" or "merge_requests/7".
        self.comments = []
        self.requests = []
        self.troubles = []

    def env(self, platform="github"):
        """The variables that send validate here."""
        if platform == "github":
            names = ("GITHUB_API_URL", "GITHUB_TOKEN", "GITHUB_REPOSITORY")
            return dict(zip(names, (self.url, TOKEN, PROJECT), strict=True))
        names = ("CI_API_V4_URL", "GITLAB_TOKEN", "CI_PROJECT_PATH")
        return dict(zip(names, (f"{self.url}/api/v4", TOKEN, PROJECT), strict=True))

    def add(self, thread, body, mine=False):
        comment = {"id": len(self.comments) + 1, "thread": thread, "body": body, "mine": mine}
        self.comments.append(comment)
        return comment

    def bodies(self, thread):
        return [comment["body"] for comment in self.comments if comment["thread"] == thread]


@contextlib.contextmanager
def serving():
    with ForgeServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def respond(self):
        server = self.server
        server.requests.append((self.command, self.path))
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        trouble = next((t for t in server.troubles if t.method == self.command), None)
        if trouble is None:
            return self.reply(*self.carry_out(sent))
        server.troubles.remove(trouble)
        if trouble.carried_out:
            self.carry_out(sent)
        return trouble.status and self.reply(
            trouble.status, {"message": trouble.message}, trouble.headers
        )

    do_GET = do_POST = do_PATCH = do_PUT = respond

    def reply(self, status, data, headers=()):
        content = json.dumps(data).encode()
        self.send_response(status)
        for name, value in (*headers, ("Content-Length", len(content))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def carry_out(self, sent):
        path = urlsplit(self.path).path
        github, gitlab = _GITHUB.fullmatch(path), _GITLAB.fullmatch(path)
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if not (github or gitlab):
            return 404, {"message": "Not Found"}
        thread, comment_id = (f"issues/{github[1]}", github[2]) if github else gitlab.groups()
        if len(sent.get("body", "")) > (65_536 if github else 1_000_000):
            return 422, {"message": "Body is too long"}
        if comment_id and self.command == ("PATCH" if github else "PUT"):
            comment = self.server.comments[int(comment_id) - 1]
            if not comment["mine"]:
                return 403, {"message": "Forbidden"}
            comment["body"] = sent["body"]
            return 200, comment
        if not comment_id and self.command == "POST":
            return 201, self.server.add(thread, sent["body"], mine=True)
        if not comment_id and self.command == "GET":
            return self.page(thread, is_github=bool(github))
        return 404, {"message": "Not Found"}

    def page(self, thread, is_github):
        address = urlsplit(self.path)
        query = {name: int(values[-1]) for name, values in parse_qs(address.query).items()}
        size, page = min(query.get("per_page", 20), 100), query.get("page", 1)
        comments = [comment for comment in self.server.comments if comment["thread"] == thread]
        comments = comments if is_github else comments[::-1]
        link = f'<{self.server.url}{address.path}?per_page={size}&page={page + 1}>; rel="next"'
        more = ("Link", link) if is_github else ("X-Next-Page", page + 1)
        headers = [more] if len(comments) > size * page else []
        return 200, comments[size * (page - 1) : size * page], headers
