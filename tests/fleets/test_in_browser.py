"""Each case from its one-click sample to the comparison."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def compare_sample(page, sample, tab, button):
    page.goto("/")
    page.get_by_role("button", name=sample).click()
    expect(page.locator(".lead-line")).to_be_visible()
    page.get_by_role("link", name=tab, exact=True).click()
    expect(page.locator("[data-drawn]").first).to_be_visible()
    page.get_by_role("button", name=button).first.click()
    expect(page.get_by_role("region", name="Verdict")).to_be_visible()
    expect(page.locator("[data-poll]")).to_have_count(0)


def cells(page, title):
    row = page.locator(".text-table tr", has=page.get_by_role("rowheader", name=title, exact=True))
    return row.get_by_role("cell").all_inner_texts()


def leading_numbers(page, title):
    return [int(re.match(r"\d+", cell)[0]) for cell in cells(page, title)]


def test_ordered_dispatch_keeps_more_on_the_cheap_cluster_than_a_race_and_its_timeout_is_swept(page):
    compare_sample(page, "A MultiKueue fleet", "Dispatch", "Compare the dispatchers")
    expect(page.locator("[data-drawn]:has(.sankey-link)")).to_have_count(4)
    assert cells(page, "Dispatcher") == [
        "All at once",
        "Incremental",
        "Ordered (proposed)",
        "Dynamic weight (proposed)",
    ]
    race, _, ordered, _ = leading_numbers(page, "Work on the preferred cluster")
    assert ordered > race
    expect(page.get_by_text(re.compile(r"Over \d+ seeds, [\d.]+% to [\d.]+% of the placements")).first).to_be_visible()
    page.get_by_text("Sweep the timeout").click()
    page.get_by_role("button", name="From “As it is”").click()
    page.wait_for_url(re.compile("sweeps/"))
    expect(page.locator("[data-drawn]", has_text=re.compile("overflow", re.I)).first).to_be_visible()


def test_karmadas_strategies_are_compared_and_a_binding_shows_its_working(page):
    compare_sample(page, "Karmada's replicas", "Overview", "Compare the four strategies")
    assert cells(page, "Replicas that move")[0].startswith("0 → ")
    page.get_by_role("link", name="shop/storefront-deployment").click()
    expect(page.locator(".lead-line")).to_contain_text("2 on eu-west, 4 on us-east and 6 on us-west")


def test_weighted_share_gives_a_crowded_out_team_its_share_back(page):
    compare_sample(page, "Teams that share a queue", "Shares", "Compare ways to share")
    chart = page.get_by_role("figure", name="share against its entitlement")
    expect(chart.get_by_text("research/gpu · weight 2")).to_have_count(4)
    assert cells(page, "Admission")[:3] == ["No sharing", "Admission fair sharing", "WeightedShare (proposed)"]
    unshared, *_, preempting = leading_numbers(page, "research/gpu")
    assert preempting > unshared
