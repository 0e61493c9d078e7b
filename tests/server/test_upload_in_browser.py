import re

from playwright.sync_api import expect

from kueueui.charts import theme
from kueueui.templatetags.ui import chart
from queues import kubectl
from tests.server.inputs import MISINDENTED, cluster, fleet_manager
from tests.support.work import as_bytes

expect.set_options(timeout=30_000)


def imported(page, server):
    """Press Import, and return the API's view of the snapshot once its page has stopped showing progress."""
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url(re.compile(r"/snapshots/\d+/$"))
    snapshot = server.wait(f"/api/snapshots/{page.url.split('/')[-2]}/")
    expect(page.locator("[data-poll]")).to_have_count(0)
    return snapshot


def test_the_command_is_copied_exactly(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/")
    page.get_by_text("MultiKueue fleet", exact=True).click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == kubectl.fleet_command()


def test_a_dropped_file_is_imported_with_what_the_user_says(page, server):
    page.goto("/")
    make = "text => { const it = new DataTransfer(); it.items.add(new File([text], 'dump.json')); return it }"
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": page.evaluate_handle(make, as_bytes(cluster()).decode())})
    page.get_by_text("other things a dump does not say").click()
    page.get_by_label("Typical runtime").fill("2h")
    page.get_by_label("When it was taken").fill("2026-03-01T12:00")
    snapshot = imported(page, server)
    assert (snapshot["name"], snapshot["state"], snapshot["typical_runtime"]) == ("dump.json", "ready", "2h")
    assert snapshot["taken_at"].startswith(("2026-02-28", "2026-03-0"))


def test_a_folder_is_a_fleet_and_a_stray_file_can_be_given_to_a_worker(page, server, tmp_path):
    files = {"hub.json": fleet_manager("east", "west"), "east/all.json": cluster(1), "x.json": cluster(2), "a.txt": "?"}
    files["jobs.csv"] = "submit_time,runtime,queue,gpu\n0,1h,team/main,1\n"
    (tmp_path / "east").mkdir()
    for path, content in files.items():
        (tmp_path / path).write_bytes(as_bytes(content))
    page.goto("/")
    page.get_by_text("MultiKueue fleet", exact=True).click()
    page.set_input_files("[webkitdirectory]", tmp_path)
    expect(page.locator("#chosen li")).to_have_count(4)
    page.locator("#chosen li", has_text="x.json").get_by_role("textbox").fill("west")
    kept = imported(page, server)["kept"]
    assert {name: kinds["Workload"] for name, kinds in kept.items()} == {"manager": 4, "east": 1, "west": 2}


def test_pasted_text_that_is_wrong_shows_the_field(page, server):
    page.goto("/")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("paste a dump first")
    page.get_by_role("button", name="Paste text").click()
    page.get_by_label("Manifests").fill(MISINDENTED)
    imported(page, server)
    expect(page.get_by_role("alert")).to_contain_text("pasted.yaml: ClusterQueue gpu: metadata.queueingStrategy")


def test_the_example_trace_can_be_pasted(page, server):
    page.goto("/")
    page.get_by_text("Job trace", exact=True).click()
    page.get_by_role("button", name="Paste text").click()
    page.get_by_label("Manifests").fill(page.locator("[data-setup=trace] pre").inner_text())
    imported(page, server)
    expect(page.get_by_text("A trace of 2 jobs")).to_be_visible()


def test_the_api_docs_work_without_another_host(page):
    page.goto("/api/docs/")
    expect(page.locator('[data-path="/api/runs/{id}/result/"]')).to_be_visible()


def test_a_chart_follows_the_theme_keeps_labels_as_text_and_cannot_be_sent_away(page):
    name = '<a href="/x">b200</a> & %{y}'
    bar = {"type": "bar", "x": [theme.label(name)], "y": [1], "marker": {"color": theme.PALETTE[0]}}
    page.goto("/snapshots/")
    page.evaluate("markup => htmx.swap('#content', markup, {swapStyle: 'innerHTML'})", chart(theme.figure([bar]), "x"))
    expect(page.locator("[data-drawn] .xtick text")).to_have_text(name)
    expect(page.locator(".point path")).to_have_css("fill", "rgb(0, 114, 178)")
    page.get_by_role("button", name="light and dark").click()
    expect(page.locator(".point path")).to_have_css("fill", "rgb(42, 140, 204)")
    assert page.evaluate("document.querySelector('[data-chart]')._context.showSendToCloud") is False
