"""A registry on loopback that answers npm's bulk advisory request, and nothing else."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ADVISORIES = {
    "old-leak": ("1.0.0", "GHSA-0000-old", "Leaks memory"),
    "@acme/parser": ("2.0.0", "GHSA-1111-new", "Prototype pollution"),
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        asked = json.loads(gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body)
        self.server.asked.append(asked)
        found = {
            name: [
                {
                    "id": number,
                    "url": f"https://advisories.example/{rule}",
                    "title": title,
                    "severity": "low",
                    "vulnerable_versions": f"<={version}",
                }
            ]
            for number, (name, (version, rule, title)) in enumerate(ADVISORIES.items(), 1)
            if version in asked.get(name, ())
        }
        is_bulk = self.path == "/-/npm/v1/security/advisories/bulk"
        self.answer(self.server.status if is_bulk else 404, found)

    def do_GET(self):
        self.answer(404, {})

    def answer(self, status, content):
        body = json.dumps(content if status == 200 else {}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.status = 200
        self.asked = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()
