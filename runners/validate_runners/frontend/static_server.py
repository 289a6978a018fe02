"""Serves a folder on loopback, compressed as a host of static sites would.

It runs as a script: `static_server.py FOLDER PORT [--single-page]`.
"""

import gzip
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_TEXT = ("text/", "javascript", "json", "xml")


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Else each small answer waits 40 ms for an acknowledgement.
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.directory = sys.argv[1]
        asked = Path(self.translate_path(self.path))
        if asked.is_dir() and not self.path.partition("?")[0].endswith("/"):
            # It redirects, so that the page's relative links work.
            return super().do_GET()
        candidates = [asked, asked / "index.html", Path(f"{asked}.html")]
        if "--single-page" in sys.argv:
            candidates.append(Path(self.directory, "index.html"))
        file = next(filter(Path.is_file, candidates), None)
        parts = asked.relative_to(self.directory).parts
        if file is None or any(part.startswith(".") for part in parts):
            return self.send_error(404)
        content, kind = file.read_bytes(), self.guess_type(file)
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8" if "text/" in kind else kind)
        if "gzip" in self.headers.get("Accept-Encoding", "") and any(t in kind for t in _TEXT):
            content = gzip.compress(content, 6)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
        return None


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), _Handler).serve_forever()
