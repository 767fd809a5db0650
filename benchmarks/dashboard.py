"""The dashboard in Chromium: does it stay quick at a million customers, and hold up under ten visitors?"""

import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil

import segmentation as sg
from benchmarks.data import SEED, Data, invoice_lines
from benchmarks.measure import at_most, need
from sample_data import generate
from segmentation.export.delimited import to_csv
from tests.browser.visitor import Visitor, chromium, serve

_WATCH = """() => {
  window.changes = [];
  window.observer?.disconnect();
  window.observer = new MutationObserver(() => changes.push(performance.now()));
  observer.observe(document.querySelector('[data-testid=stApp]'), {attributeFilter: ['data-test-script-state']});
}"""


def _seconds(visitor: Visitor, act: Callable[[], object]) -> float:
    """From the start of the first run until the browser has the whole page. A run too short to be drawn is 0."""
    visitor.page.evaluate(_WATCH)
    act()
    return visitor.page.evaluate("changes.length && changes.at(-1) - changes[0]") / 1000


def responsiveness(data: Data) -> None:
    with chromium(need) as browser, serve() as server:
        small, large = (
            _session(Visitor(browser, server.url), data.write("table.csv", table))
            for table in (generate.rfm_table(4_000, SEED), data.million)
        )
    for action in small:
        what = f"{action}: {small[action]:.2f} s at 4,000, {large[action]:.2f} s at a million"
        print(what) if action.startswith("First") else at_most(what, large[action] / small[action], 2, "x")


def _session(visitor: Visitor, path: Path) -> dict[str, float]:
    visitor.upload(path)
    times: dict[str, list[float]] = {}

    def note(action: str, act: Callable[[], None]) -> None:
        times.setdefault(action, []).append(_seconds(visitor, act))

    for round_ in range(4):
        for page in ("Segments", "Prepare", "Explain", "Campaign", "Export", "Choose K"):
            note(f"Page {page}" if round_ else f"First visit to {page}", lambda page=page: visitor.go(page))
    for round_, k in enumerate([9, 10] * 3):
        note(
            "A K already seen" if round_ > 1 else "First use of a K",
            lambda k=k: visitor.click(re.compile(rf"^{k}\b"), "radio"),
        )
    visitor.go("Segments")
    visitor.unfold("Rename")
    for name in "ABCD":
        note("A renamed segment", lambda name=name: visitor.type("Segment 1", name))
    for _ in range(3):
        note("Undo", lambda: visitor.click("Undo"))
    for tab in ("Scatter", "Customers"):
        note(f"First visit to {tab}", lambda tab=tab: visitor.click(tab, "tab"))
    visitor.go("Campaign")
    for share in (10, 20, 30):
        note("Another control group", lambda share=share: visitor.enter("Control group", share))
    visitor.go("Prepare")
    note("First use of another skew", lambda: visitor.choose("Skew handling", "Log"))
    visitor.page.context.close()
    return {action: median(seconds) for action, seconds in times.items()}


def load(data: Data) -> None:
    files = [data.write(f"visitor{n}.csv", invoice_lines(4_400, 29, SEED + n)) for n in range(10)]
    expected = [to_csv(sg.segment(file).customers) for file in files]
    with chromium(need) as browser, serve("--demo") as server:
        process, peak, watching = psutil.Process(server.pid), [0.0], threading.Event()

        def gigabytes() -> float:
            return process.memory_info().rss / 1e9

        def watch() -> None:
            while not watching.wait(0.05):
                peak[0] = max(peak[0], gigabytes())

        visitors = [Visitor(browser, server.url) for _ in files]
        before, start = gigabytes(), time.perf_counter()
        threading.Thread(target=watch, daemon=True).start()
        for visitor, file in zip(visitors, files):
            visitor.page.evaluate(
                "new MutationObserver(() => window.queued ||= /in the "
                "queue/.test(document.body.textContent)).observe(document.body, {subtree: true, childList: "
                "true, characterData: true})"
            )
            visitor.page.locator("input[type=file]").set_input_files(file)
        for visitor, file in zip(visitors, files):
            visitor.page.get_by_text(f"customers in {file.name}").wait_for()
            visitor.page.get_by_role("button", name="See the segments").click()
        wrong = 0
        for visitor, content in zip(visitors, expected):
            visitor.cards.first.wait_for()
            visitor.go("Export")
            wrong += visitor.download("Customers (CSV)").read_bytes() != content
        watching.set()
        queued = sum(bool(visitor.page.evaluate("window.queued")) for visitor in visitors)
        at_most(
            f"Ten visitors done in {time.perf_counter() - start:.0f} s, {queued} saw the queue: wrong downloads",
            wrong,
            0,
        )
        at_most("  the server's peak", peak[0], 2.5, "GB")
        held = gigabytes()
        for visitor in visitors:
            visitor.page.context.close()
        time.sleep(150)
        print(f"  {before:.2f} GB before, {held:.2f} GB while they stay, {gigabytes():.2f} GB 150 s after they left")

        visitor, sizes = Visitor(browser, server.url), []
        for n in range(50):
            visitor.upload(files[n % 10])
            # Each file takes the place of the last, which Undo holds on to.
            if visitor.page.get_by_role("button", name="Open it in place").count():
                visitor.click("Open it in place")
            elif n:
                visitor.click("Remove")
            visitor.click("See the segments")
            visitor.cards.first.wait_for()
            visitor.go("Data")
            sizes.append(gigabytes())
        early, late = median(sizes[5:15]), median(sizes[40:])
        at_most(f"50 uploads by one visitor: from {early:.2f} to {late:.2f} GB", late / early, 1.1, "x")
        at_most("Files left on disk", len(list(server.folder.iterdir())) - 1, 0)
