"""`dotnet list package` against a feed on loopback, written from NuGet's V3 API."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.runners.dotnet.solution import LIBRARY, ONE_LIBRARY, edited

pytestmark = pytest.mark.slow

ADVISORY = "https://example.com/advisories/GHSA-test-0001"
USING = edited(
    LIBRARY,
    "</Project>",
    '  <ItemGroup><PackageReference Include="Leaky" Version="1.0.0" /></ItemGroup>\n</Project>',
)


def package():
    details = (
        "<id>Leaky</id><version>1.0.0</version><authors>x</authors><description>x</description>"
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("Leaky.nuspec", f"<package><metadata>{details}</metadata></package>")
    return content.getvalue()


def pages(home, flaws):
    entry = {"id": "Leaky", "version": "1.0.0", "listed": True, "vulnerabilities": flaws}
    leaf = {"catalogEntry": entry, "packageContent": f"{home}/flat/leaky/1.0.0/leaky.1.0.0.nupkg"}
    page = {"@id": f"{home}/page", "lower": "1.0.0", "upper": "1.0.0", "count": 1, "items": [leaf]}
    resources = [
        {"@id": f"{home}/flat/", "@type": "PackageBaseAddress/3.0.0"},
        {"@id": f"{home}/about/", "@type": "RegistrationsBaseUrl/3.6.0"},
    ]
    documents = {
        "/index.json": {"version": "3.0.0", "resources": resources},
        "/flat/leaky/index.json": {"versions": ["1.0.0"]},
        "/about/leaky/index.json": {"count": 1, "items": [page]},
    }
    served = {path: json.dumps(document).encode() for path, document in documents.items()}
    return served | {"/flat/leaky/1.0.0/leaky.1.0.0.nupkg": package()}


class Feed(BaseHTTPRequestHandler):
    def do_GET(self):
        home = f"http://127.0.0.1:{self.server.server_port}"
        body = pages(home, self.server.flaws).get(self.path, b"")
        self.send_response(503 if self.server.is_down else 200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def feed():
    with ThreadingHTTPServer(("127.0.0.1", 0), Feed) as server:
        server.is_down, server.flaws = False, [{"advisoryUrl": ADVISORY, "severity": "2"}]
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_new_vulnerable_package_blocks_and_an_outage_is_no_finding(dotnet_repo, feed, tmp_path):
    source = f"http://127.0.0.1:{feed.server_port}/index.json"
    sources = f'<clear /><add key="feed" value="{source}" allowInsecureConnections="true" />'
    config = f"<configuration><packageSources>{sources}</packageSources></configuration>"
    repo = dotnet_repo({**ONE_LIBRARY, "nuget.config": config})
    repo.env["NUGET_PACKAGES"] = str(tmp_path / "packages")
    repo.env["NUGET_HTTP_CACHE_PATH"] = str(tmp_path / "first")
    repo.env["NUGET_ENHANCED_MAX_NETWORK_TRY_COUNT"] = "1"
    repo.write({"App/App.csproj": USING})

    found = repo.run("--only", "dotnet-audit.App").finding(id="dotnet-audit.App")

    assert (found["rule"], found["location"]) == ("GHSA-test-0001", "App/App.csproj:3")
    assert "Leaky 1.0.0 has a flaw of high severity" in found["citation"]

    feed.is_down = True
    repo.env["NUGET_HTTP_CACHE_PATH"] = str(tmp_path / "second")
    found = repo.run("--only", "dotnet-audit.App").finding(id="dotnet-audit.App")
    assert (found["kind"], found["owner"]) == ("check-errored", "service")


def test_a_feed_that_the_change_chose_must_be_accepted(dotnet_repo, feed, tmp_path):
    source = f"http://127.0.0.1:{feed.server_port}/index.json"
    sources = f'<clear /><add key="feed" value="{source}" allowInsecureConnections="true" />'
    config = f"<configuration><packageSources>{sources}</packageSources></configuration>"
    feed.flaws = []
    repo = dotnet_repo({**ONE_LIBRARY, "nuget.config": config})
    repo.env["NUGET_PACKAGES"] = str(tmp_path / "packages")
    repo.env["NUGET_HTTP_CACHE_PATH"] = str(tmp_path / "cache")
    repo.write({"App/App.csproj": USING})
    assert "unchecked" not in [f["kind"] for f in repo.run("--only", "dotnet-audit.App").findings]

    repo.write({"nuget.config": config.replace('"feed"', '"mirror"')})

    assert repo.run("--only", "dotnet-audit.App").finding(rule="feed-unknown")["acceptable"]
