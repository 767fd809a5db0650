"""A real server on loopback and a real Chromium. The benchmarks use them too."""

import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
import zlib
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from tests.engines import free_port

PATIENCE = 60_000
expect.set_options(timeout=30_000)


@dataclass
class Server:
    url: str
    pid: int
    folder: Path


@contextmanager
def serve(*options, program=(sys.executable, "-m", "segmentation")):
    """The server gets an empty folder as its working and temporary one, holding only its log."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true", "TMPDIR": folder}
        process = subprocess.Popen(
            [*program, "app", "--port", str(port), *options], stdout=log, stderr=log, env=environment, cwd=folder
        )
        try:
            for _ in range(1200):
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health"):
                    break
                assert process.poll() is None, Path(folder, "log").read_text()
                time.sleep(0.05)
            yield Server(f"http://127.0.0.1:{port}", process.pid, Path(folder))
        finally:
            process.kill()
            process.wait()


@contextmanager
def chromium(need):
    path = need(os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Visitor:
    def __init__(self, browser, url, width=1280):
        self.page = browser.new_context(viewport={"width": width, "height": 900}).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.requests = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.page.locator("h1").wait_for()
        self.settle()

    def reload(self):
        self.page.reload()
        self.page.locator("h1").wait_for()
        self.settle()

    def settle(self):
        """A run may start late on a busy machine, and the last one's elements linger a moment after it."""
        for pause in (250, 100):
            self.page.wait_for_timeout(pause)
            self.page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()
            expect(self.page.locator("[data-stale=true]")).to_have_count(0)

    def upload(self, path, label=None):
        """Without a label, to the Data page's own drop."""
        box = self.page.get_by_test_id("stFileUploader").filter(has_text=label).first
        old = box.locator("input[type=file]").element_handle()
        old.set_input_files(path)
        self.page.wait_for_function("input => !input.isConnected", arg=old)
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).click()
        self.settle()

    def go(self, title):
        link = self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first
        link.click()
        # After typing, the click waits for the server's answer.
        expect(link).to_have_attribute("aria-current", "page")
        self.settle()

    def choose(self, label, option, settles=True):
        """A list closes when the page moves under it, as while a section unfolds. A person would open it again."""
        box = self.page.get_by_role("combobox", name=label).first
        for tries_left in reversed(range(10)):
            box.scroll_into_view_if_needed()
            box.click()
            box.fill("")
            box.press_sequentially(option)
            try:
                self.page.get_by_role("option", name=option).first.click(timeout=3000)
                break
            except PlaywrightTimeout:
                if not tries_left:
                    raise
                self.page.keyboard.press("Escape")
        if settles:
            self.settle()

    def type(self, label, text):
        self.page.get_by_role("textbox", name=label, exact=True).fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def enter(self, label, number):
        self.page.get_by_role("spinbutton", name=label).first.fill(str(number))
        self.page.keyboard.press("Enter")
        self.settle()

    def type_day(self, label, day):
        """Without leaving the box."""
        self.page.get_by_test_id("stDateInput").filter(has_text=label).get_by_role("spinbutton").first.click()
        self.page.keyboard.type(day.replace("-", ""))

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return Path(started.value.path())

    @property
    def choices(self):
        """As the address has them."""
        packed = parse_qs(urlsplit(self.page.url).query).get("choices")
        return json.loads(zlib.decompress(base64.urlsafe_b64decode(packed[0] + "=="))) if packed else {}

    @property
    def cards(self):
        return self.page.locator(".sg-card")
