"""Run in a check's own folder, with the path of a Chromium or `--own-browser`."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

from validate_core.api import read_record, write_json
from validate_runners.common.browser.probe.confinement import chromium_flags
from validate_runners.common.browser.probe.crawler import Crawler
from validate_runners.common.browser.probe.messages import FROZEN, ProbeReport, ProbeRequest
from validate_runners.common.browser.probe.tab import Tab


def main(chromium: str) -> None:
    with sync_playwright() as playwright:
        if chromium == "--own-browser":
            print(playwright.chromium.executable_path)
            return
        request = read_record(Path("request.json"), ProbeRequest)
        browser = playwright.chromium.launch(
            executable_path=chromium, args=chromium_flags(request.home)
        )
        context = browser.new_context(
            viewport={"width": 1280, "height": 800},
            ignore_https_errors=True,
            accept_downloads=False,
            reduced_motion="reduce",
        )
        tab = Tab(context.new_page(), request.home)
        signal.signal(signal.SIGALRM, lambda *_: _give_up(tab))
        visits = Crawler(tab, request).visit_all()
        signal.alarm(0)
        write_json(Path("report.json"), ProbeReport(visits))
        browser.close()


def _give_up(tab: Tab) -> None:
    print(f"the page {tab.shown(tab.page.url)} has frozen the browser", flush=True)
    os._exit(FROZEN)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except Error as error:
        sys.exit("\n".join(error.message.splitlines()[:12]))
