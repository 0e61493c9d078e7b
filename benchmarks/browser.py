"""Times in Chromium, by the browser's own clock, so that Playwright's checks do not count."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.gaps import Measure
from benchmarks.usage import Usage
from tests.support.server import Server

CHARTS = "[...document.querySelectorAll('[data-chart]')]"
# Those further down are drawn later on purpose.
DRAWN = (
    f"document.readyState != 'loading' && {CHARTS}.every((chart, index) => 'drawn' in chart.dataset"
    " || (index && chart.getBoundingClientRect().top > innerHeight))"
)
ALL_DRAWN = f"() => document.readyState == 'complete' && {CHARTS}.every((chart) => 'drawn' in chart.dataset)"
# Once the first frame that has it is painted.
NOTE_ARRIVAL = """(function look() {
    if (document.querySelector('%(awaited)s')) setTimeout(() => (sessionStorage['%(awaited)s'] ??= Date.now()));
    else requestAnimationFrame(look);
})()"""
CLICKS = {
    "upload to overview": ("#import", "button[name=preset]"),
    "one click to a verdict": ("button[name=preset]", ".verdict"),
}


class Browser:
    def __init__(self, page: Page, options: dict[str, Any]) -> None:
        self.page, self.options, self.visits = page, options, 0

    def draw(self, address: str, measure: Measure) -> Measure:
        """Until the first chart and all those in view are drawn."""
        self.visits += 1
        usage = Usage(os.getpid())
        html = self.page.goto(address, wait_until="commit").text()
        measure.wall = self.page.wait_for_function(f"() => {DRAWN} && performance.now()").json_value() / 1000
        usage.look()
        measure.cpu = usage.cpu  # the server's too
        measure.chart_bytes = sum(
            len(each.partition("</script>")[0].encode()) for each in html.split("data-chart>")[1:]
        )
        self.page.wait_for_function(ALL_DRAWN)
        return measure

    def warm_up(self, address: str, size: int) -> Iterator[Measure]:
        """A new browser must fetch and compile Plotly, unless the import page has seen to that."""
        if not self.visits:
            context = self.page.context
            assert context.browser
            with context.browser.new_context(storage_state=context.storage_state(), **self.options) as new:
                yield Browser(new.new_page(), {}).draw(address, Measure("browser", "a link in a new browser", size))
        while self.visits < 3:
            yield self.draw(address, Measure("browser", f"visit {self.visits + 1} after the import page", size))

    def clicks(self, dump: Path) -> Iterator[Measure]:
        self.page.goto("/")
        self.page.set_input_files("[name=files]", dump)
        for name, (button, awaited) in CLICKS.items():
            self.page.evaluate("addEventListener('click', () => (sessionStorage.clicked = Date.now()), true)")
            self.page.add_init_script(NOTE_ARRIVAL % {"awaited": awaited})
            self.page.locator(button).first.click(no_wait_after=True)
            arrived = f"() => sessionStorage['{awaited}'] - sessionStorage.clicked"
            yield Measure("browser", name, 0, wall=self.page.wait_for_function(arrived).json_value() / 1000)
        self.page.wait_for_function(ALL_DRAWN)


@contextmanager
def signed_in(server: Server, limit: float) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        options: dict[str, Any] = {"base_url": server.url, "viewport": {"width": 1360, "height": 900}}
        page = chromium.new_page(**options)
        page.set_default_timeout(limit * 1000)
        page.goto(server.printed_link)
        yield Browser(page, options)
