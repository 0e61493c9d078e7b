"""The dashboards in Chromium. The `page` fixture fails a test on any console error."""

from axe_playwright_python.sync_playwright import Axe

from tests.builders import queue
from tests.dashboards.inputs import HEAD_OF_LINE, RACKS, TEAMS

PAGES = (
    "",
    "findings/",
    "workloads/",
    "workloads/default/vision/waits/",
    "cluster-queues/",
    "cluster-queues/default/gpu/",
    "local-queues/",
    "cohorts/",
    "cohorts/default/company/",
    "flavors/",
    "flavors/default/fabric/",
    "clusters/",
    "over-time/?workload=default/gpu/tail",
)


def test_pages_pass_axe_in_both_themes_and_work_by_keyboard(server, page):
    base, faults = server.import_snapshot(HEAD_OF_LINE + TEAMS + RACKS)["url"], []
    for number, path in enumerate(PAGES):
        for theme in ("light", "dark") if number < 4 else ("light",):
            page.emulate_media(color_scheme=theme)
            assert page.goto(base + path).ok
            page.wait_for_selector("[data-chart]:not([data-drawn])", state="detached")
            found = Axe().run(page).response["violations"]
            serious = [each for each in found if each["impact"] in ("serious", "critical")]
            faults += [(path, theme, each["id"], each["nodes"][0]["html"][:200]) for each in serious]
    assert not faults

    page.goto(f"{base}workloads/")
    page.get_by_role("searchbox").focus()
    page.keyboard.type("pretrain\n")
    page.wait_for_url("**/workloads/?*q=pretrain*")
    page.get_by_role("link", name="State, and why").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**/gpu/head/")
    page.locator(".yaml summary").press("Enter")
    assert page.locator(".yaml").get_by_text("kind: Workload").is_visible()


def test_a_page_without_findings_passes_axe(server, page):
    page.goto(server.import_snapshot(queue("a", 8))["url"] + "findings/")
    assert page.get_by_text("No findings.").is_visible()
    assert not [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]
