"""The flags that keep Chromium on loopback, whatever a page or a redirect asks for."""

from __future__ import annotations

from urllib.parse import urlsplit

_ALWAYS = ("localhost", "*.localhost", "127.0.0.1", "::1")


def chromium_flags(home: str) -> list[str]:
    # The resolver's rules also cover numeric addresses, redirects, workers and WebSockets,
    # of which Playwright's own routing sees only some.
    allowed = dict.fromkeys((*_ALWAYS, urlsplit(home).hostname))
    rules = ", ".join(["MAP * ~NOTFOUND", *(f"EXCLUDE {host}" for host in allowed)])
    return [
        f"--host-resolver-rules={rules}",
        "--no-proxy-server",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
        "--no-first-run",
    ]
