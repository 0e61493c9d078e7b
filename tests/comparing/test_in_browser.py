import re

from playwright.sync_api import expect

from tests.support.server import ROOT

expect.set_options(timeout=60_000)
UNDRAWN = "[data-poll], [data-chart]:not([data-drawn])"


def test_from_an_uploaded_file_to_strategies_side_by_side_and_a_report(page, browser, tmp_path):
    page.goto("/")
    page.set_input_files("[name=files]", ROOT / "kueueui/samples/head-of-line/cluster.yaml")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".lead-line")).to_contain_text("job-llm-70b")

    page.locator("button[value=head-of-line]").first.click()
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text(re.compile("^\\s*One queue per flavor starts .* BestEffortFIFO .* starves", re.S))
    expect(page.locator("#at-once thead th")).to_contain_text(["As it is", "BestEffortFIFO", "One queue", "proposed"])
    expect(page.get_by_role("row", name="job-llm-70b").last).to_contain_text("later jobs pass it")
    expect(page.locator(UNDRAWN)).to_have_count(0)
    expect(page.get_by_role("figure", name="Use of each flavor")).to_contain_text("b300")

    page.get_by_role("link", name="Job size").click()
    expect(page.locator("#by-group [data-drawn]")).to_contain_text("32 GPUs")

    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="one HTML file").click()
    download.value.save_as(tmp_path / "report.html")

    page.get_by_role("button", name="Now", exact=True).click()
    expect(page.get_by_role("button", name="Let the clock run")).to_be_visible()

    with browser.new_context(offline=True) as elsewhere:
        report, faults = elsewhere.new_page(), []
        report.on("console", lambda message: message.type == "error" and faults.append(message.text))
        report.on("pageerror", faults.append)
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.get_by_role("figure", name="Use of each flavor")).to_contain_text("b300")
        assert (faults, report.locator("main a[href], form").count()) == ([], 0)
