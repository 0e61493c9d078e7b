"""What is timed, in order. A test holds this against the URL conf and the commands.

A `{blank}` is what an earlier step `gives`, or a name from `blanks.py`. With `--only`, such steps run as needed.
"""

import re
from dataclasses import dataclass, field
from typing import Any


@dataclass
class View:
    """A request that is answered at once. With a `body` it is a POST."""

    address: str
    body: dict[str, Any] | None = None
    after: str = ""  # a blank whose step must have been done


@dataclass
class Start(View):
    """A request that queues work. Only the answer is timed: a `Work` times the same work through the API."""

    body: dict[str, Any] = field(default_factory=dict)


@dataclass
class Work:
    """From a POST until the workers are idle again."""

    name: str
    address: str
    body: dict[str, Any] = field(default_factory=dict)
    gives: str = ""  # the blank that takes the answer's id
    after: str = ""
    then: str = ""  # what goes on once it is ready, and is timed apart


@dataclass
class Command:
    line: str


Step = View | Work | Command

S, C = "/snapshots/{snapshot}", "/comparisons/{comparison}"
WORKLOAD, EDIT = "{home}/{waiting}/", {"manifests": "{manifests}"}
CHANGE = {"snapshot": "{snapshot}", "scenarios": [{"name": "More GPUs", **EDIT}]}
SWEEP = {"object": "ClusterQueue/{queue}", "number": "h100.nvidia.com/gpu.nominalQuota"}
GOAL = {"goal": "mean-wait<=baseline-10%"}


def page(*addresses: str, after: str = "") -> list[View]:
    return [View(address, after=after) for address in addresses]


def api(*addresses: str, after: str = "") -> list[View]:
    return page(*(f"/api{address}" for address in addresses), after=after)


def both(*addresses: str, after: str = "") -> list[View]:
    return [*page(*addresses, after=after), *api(*addresses, after=after)]


def listed(address: str, sort: str = "-name", narrow: str = "") -> list[str]:
    """A list as it opens, sorted, searched, on its last page, as CSV and filtered."""
    queries = [f"sort={sort}", "q=a+1", "page=last", "format=csv", *narrow.split()]
    return [address, *(f"{address}?{query}" for query in queries)]


def upload(what: str, blank: str) -> Work:
    return Work(f"import {what}", "/api/snapshots/", {"files": f"{{{blank}_path}}"}, blank, then="its forecast")


def compare(what: str, body: dict[str, Any], blank: str) -> Work:
    return Work(f"compare {what}", "/api/comparisons/", body, blank, then="other seeds")


def study(preset: str, snapshot: str) -> list[Step]:
    body = {"snapshot": f"{{{snapshot}}}", "preset": preset, "mode": "now"}
    blank = f"{snapshot}_study"
    return [compare(f"the study {preset}", body, blank), View(f"/comparisons/{{{blank}}}/")]


WHATS_GOING_ON: list[Step] = [
    upload("YAML", "snapshot"),
    *page(*listed(f"{S}/", "-wait"), f"{S}/kept/"),
    *api(f"{S}/", f"{S}/overview/", "/runs/{now}/", "/runs/{now}/result/"),
    *both(*listed(f"{S}/workloads/", "-wait,name", "state=pending flavors=h100 resource=cpu")),
    *both(*listed(f"{S}/cluster-queues/", narrow="flavors=h100"), *listed(f"{S}/local-queues/")),
    *both(*listed(f"{S}/cohorts/"), *listed(f"{S}/ledger/"), f"{S}/flavors/", f"{S}/clusters/"),
    *api(*listed(f"{S}/tree/"), *listed(f"{S}/quotas/", "-used")),
    *both(f"{S}/workloads/{WORKLOAD}", S + "/cluster-queues/{home}/{queue}/", S + "/cohorts/{home}/{cohort}/"),
    *both(S + "/local-queues/{home}/{local_queue}/", S + "/flavors/{home}/h100/", S + "/clusters/{home}/"),
    *api(f"{S}/holders/{WORKLOAD}"),
    *page(*listed(f"{S}/over-time/", "-wait"), f"{S}/over-time/?workload={WORKLOAD[:-1]}", "/runs/{now}/"),
    *api("/runs/{ahead}/over-time/", *listed("/runs/{ahead}/workloads/"), "/runs/{ahead}/workloads/" + WORKLOAD),
    Command("simulate {snapshot_path}"),
    Command("simulate {cluster_path} --mode forecast --format json"),
    Command("simulate {cluster_path} --mode replay --format json"),
    Command("redact {cluster_path} --format json"),
    Command("redact {cluster_path} --pseudonyms"),
]

WHY_AND_WHEN: list[Step] = [
    *both(f"{S}/findings/"),
    Start(f"{S}/findings/1/try/"),
    Command("diagnose {cluster_path}"),
    Work("fixes", f"/api{S}/fixes/", {"workload": "{waiting}"}, gives="fixes"),
    *page(f"{S}/fixes/{WORKLOAD}", "/progress/inquiry/{fixes}/", after="fixes"),
    *api("/fixes/{fixes}/"),
    Start("/advice/{fixes}/try/", {"number": "1"}),
    Command("explain {cluster_path} --workload {waiting}"),
    Work("start times", f"/api{S}/forecast/", gives="starts"),
    *page(*listed(f"{S}/forecast/"), f"{S}/forecast/of/{WORKLOAD}", after="starts"),
    *api(f"{S}/forecast/", *listed(f"{S}/forecast/starts/"), f"{S}/forecast/starts/{WORKLOAD}", after="starts"),
    Start(f"{S}/forecast/again/"),
    Command("forecast {cluster_path} --workload {waiting}"),
    Command("backtest {cluster_path} --cuts 2 --samples 3"),
]

WHAT_IF: list[Step] = [
    *page(f"{S}/what-if/", f"{S}/what-if/edit/"),
    *api(f"{S}/presets/"),
    View(f"{S}/what-if/edit/preview/", EDIT),
    View(f"{S}/what-if/edit/preview/?of=workloads", {"manifests": "{more_load}"}),
    View(f"{S}/what-if/edit/form/", {"form": "ClusterQueueForm", **EDIT}),
    View(f"/api{S}/scenario-preview/", EDIT),
    Work("save a scenario", "/api/scenarios/", {"name": "More GPUs", **EDIT}, gives="saved"),
    *api("/scenarios/", "/scenarios/{saved}/"),
    compare("now", CHANGE, "at_once"),
    View("/comparisons/{at_once}/"),
    *page(S + "/what-if/export/?saved={saved}", S + "/what-if/export/?saved={saved}&download"),
    View(f"/api{S}/scenario-export/", EDIT),
    compare("a replay", CHANGE | {"mode": "replay"}, "comparison"),
    *page(*listed(f"{C}/"), f"{C}/?by=size", f"{C}/progress/", "/comparisons/", f"{S}/comparisons/"),
    *page(*(f"{C}/export/{file}" for file in ("report.html", "report.md", "changes.csv", "by-team.csv"))),
    *api("/comparisons/", f"{C}/", *listed(f"{C}/changes/")),
    *api(*(f"{C}/{part}/" for part in ("review", "figures", "groups", "report", "markdown", "numbers"))),
    Start(f"{S}/what-if/edit/", {"name": "More GPUs", **EDIT}),
    Start(f"{S}/what-if/saved/", {"saved": "{saved}"}),
    Start(f"{S}/what-if/replay/"),
    Start(f"{C}/again/", {"mode": "forecast"}),
    Start(f"/api{C}/again/", {"mode": "forecast"}),
    Command("compare {cluster_path} --scenario {scenario_path}"),
    Command("compare {cluster_path} --scenario {scenario_path} --mode forecast --format markdown"),
    View("/comparisons/{at_once}/sweeps/new/"),
    Work("sweep", "/api/comparisons/{at_once}/sweeps/", SWEEP | {"values": "16,32,64"}, gives="sweep"),
    *both("/sweeps/{sweep}/"),
    Start("/sweeps/{sweep}/compare/", {"value": "16"}),
    Command("compare {cluster_path} --sweep {object} {number} 16,32,64".format(cluster_path="{cluster_path}", **SWEEP)),
    Work("advisor", f"/api{S}/advice/", GOAL, gives="advice"),
    *page(f"{S}/advisor/"),
    *both("/advice/{advice}/"),
    View("/advice/{advice}/options/1/"),
    Command("advise {cluster_path} --goal " + GOAL["goal"]),
]

STRATEGIES: list[Step] = [
    *page("/snapshots/{shares}/shares/"),
    *study("shares", "shares"),
    Start("/snapshots/{shares}/what-if/preset/", {"preset": "shares"}),
    upload("a fleet", "fleet"),
    *page("/snapshots/{fleet}/", "/snapshots/{fleet}/fleet/", "/snapshots/{fleet}/what-if/"),
    *api("/runs/{fleet_run}/views/"),
    *both("/snapshots/{fleet}/workloads/", "/snapshots/{fleet}/cluster-queues/", "/snapshots/{fleet}/clusters/"),
    *study("ordered", "fleet"),
    Start("/comparisons/{fleet_study}/nearest/1/"),
    Start("/api/comparisons/{fleet_study}/nearest/", {"position": 1}),
    Start("/comparisons/{fleet_study}/sweeps/timeout/"),
    Start("/api/comparisons/{fleet_study}/timeout-sweep/"),
    Start("/snapshots/{fleet}/sweeps/timeout/"),
    Command("simulate {fleet_path}"),
    upload("Karmada", "karmada"),
    *page(*listed("/snapshots/{karmada}/karmada/", "-replicas"), "/snapshots/{karmada}/karmada/{binding}/"),
    *api(*listed("/runs/{karmada_run}/bindings/", "-replicas"), "/runs/{karmada_run}/bindings/{binding}/"),
    *study("karmada", "karmada"),
    Command("simulate {karmada_path}"),
    upload("Nodes", "topology"),
    *page("/snapshots/{topology}/flavors/{topology_flavor}/"),
    *api(*listed("/snapshots/{topology}/domains/", "-free")),
]

HISTORY: list[Step] = [
    upload("JSON", "earlier"),
    *page(*listed(f"{S}/history/"), after="series"),
    *api(f"{S}/history/", f"{S}/history/changes/", *listed(f"{S}/history/changes/workloads/"), after="series"),
    Work("merge a series", f"/api{S}/history/merge/", after="series"),
    Start(f"{S}/history/merge/", after="series"),
    Command("history {earlier_path} {cluster_path} -o {merged_path}"),
    *page("/", "/account/", "/audit/"),
    *both("/snapshots/"),
    *api("/schema/", "/docs/"),
    Work("delete a snapshot", "/snapshots/{earlier}/delete/"),
]

STEPS = [*WHATS_GOING_ON, *WHY_AND_WHEN, *WHAT_IF, *STRATEGIES, *HISTORY]

# Addresses that change a row or two, or queue an import as an upload does.
UNTIMED = re.compile(
    r"^/(sign-in|sign-out|account/\w+|samples|snapshots/1/(edit|again))/|/(cancel|delete|clone|rename|series|runtime)/$"
)
# `collect` waits for a cluster, and the rest look after the server.
UNTIMED_COMMANDS = {"collect", "serve", "worker", "account", "token", "backup", "restore"}
