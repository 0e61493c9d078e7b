"""What a scenario does that manifests cannot say. Users store these documents: add fields, and never change one."""

from typing import Annotated, Any

from msgspec import Meta, field

from queues.manifests.errors import refuse_unless
from queues.manifests.quantities import Amounts, Duration
from queues.manifests.schema.base import Int32, KubeObject, LabelSelector, Name, Positive, Strict

API_VERSION = "kueueui/v1"
MAX_TIMED_EDITS = 100


class Workloads(Strict):
    """Those that match every part that is given. A name is a Workload's or its job's."""

    namespace: str = ""
    names: tuple[str, ...] = ()
    local_queue: str = ""
    cluster_queue: str = ""
    # Those that can use this flavor and no other of its resource group.
    only_flavor: str = ""


class Reference(Strict):
    kind: str
    name: str = ""
    namespace: str = ""


class OnWorkloads(Strict):
    workloads: Workloads


class Reroute(OnWorkloads):
    to_local_queue: Name


class SetPriority(OnWorkloads):
    priority: Int32 | None = None
    priority_class: str = ""


class ScaleLoad(OnWorkloads):
    factor: Annotated[float, Meta(ge=0, le=100)]


class ShiftLoad(OnWorkloads):
    later: Duration | None = None
    earlier: Duration | None = None


class AddNodes(Strict):
    like: Name
    count: Annotated[int, Meta(ge=1, le=10_000)] = 1
    labels: dict[str, str] = {}


class LoseNodes(Strict):
    names: tuple[str, ...] = ()
    selector: LabelSelector | None = None
    count: Positive | None = None


class Named(Strict):
    name: Name


class AddCluster(Named):
    like: Name


class Apply(Strict):
    manifests: Annotated[tuple[dict[str, Any], ...], Meta(min_length=1)]


class Edit(Strict):
    """One action: from the start or `at` a time, for good or `for` a while, on the home cluster or another."""

    at: Duration | None = None
    lasts: Duration | None = field(default=None, name="for")
    cluster: str = ""

    apply: Apply | None = None
    delete: Reference | None = None
    reroute: Reroute | None = None
    set_priority: SetPriority | None = None
    hold: OnWorkloads | None = None
    delete_workloads: OnWorkloads | None = None
    scale_load: ScaleLoad | None = None
    shift_load: ShiftLoad | None = None
    add_nodes: AddNodes | None = None
    lose_nodes: LoseNodes | None = None
    lose_flavor: Named | None = None
    add_cluster: AddCluster | None = None
    lose_cluster: Named | None = None

    @property
    def actions(self) -> dict[str, Strict]:
        """By the name that the document uses. A valid edit has one."""
        values = zip(
            self.__struct_encode_fields__, (getattr(self, name) for name in self.__struct_fields__), strict=True
        )
        return {name: value for name, value in values if isinstance(value, Strict)}

    @property
    def is_timed(self) -> bool:
        return bool(self.at or self.lasts)

    def validate(self, path: str) -> None:
        choices = ", ".join(self.__struct_encode_fields__[3:])
        refuse_unless(len(self.actions) == 1, path, f"must have exactly one of {choices}")
        refuse_unless(self.lasts != 0, f"{path}.for", "must be above zero")
        final = self.delete_workloads or self.reroute
        refuse_unless(not (final and self.lasts), f"{path}.for", "this edit is not undone; `hold` and `apply` are")
        if action := self.set_priority:
            stated = (action.priority is not None) + bool(action.priority_class)
            refuse_unless(stated == 1, f"{path}.setPriority", "must have either priority or priorityClass")
        if shift := self.shift_load:
            refuse_unless(bool(shift.later) != bool(shift.earlier), f"{path}.shiftLoad", "must have later or earlier")
        if nodes := self.lose_nodes:
            refuse_unless(
                nodes.names or nodes.selector or nodes.count, f"{path}.loseNodes", "must say which, or how many"
            )
        if self.apply:
            for manifest in self.apply.manifests:
                refuse_unless(manifest.get("kind") != "Scenario", f"{path}.apply.manifests", "cannot hold a Scenario")


class Delays(Strict):
    admission_checks: Duration | None = None
    pod_startup: Duration | None = None


class Price(Strict):
    flavor: Name
    per_hour: Amounts
    cluster: str = ""  # every cluster that has the flavor, if not given


class ScenarioSpec(Strict):
    description: str = ""
    edits: tuple[Edit, ...] = ()
    delays: Delays = field(default_factory=Delays)
    prices: tuple[Price, ...] = ()
    rebalance: bool = False


class Scenario(KubeObject):
    group = "kueueui"
    kept_whole = True

    spec: ScenarioSpec = field(default_factory=ScenarioSpec)

    def validate(self) -> None:
        refuse_unless(self.api_version == API_VERSION, "apiVersion", f"this release reads {API_VERSION}")
        timed = sum(edit.is_timed for edit in self.spec.edits)
        refuse_unless(timed <= MAX_TIMED_EDITS, "spec.edits", f"at most {MAX_TIMED_EDITS} may have `at` or `for`")
        for index, edit in enumerate(self.spec.edits):
            edit.validate(f"spec.edits[{index}]")
        for index, price in enumerate(self.spec.prices):
            sound = price.per_hour and min(price.per_hour.values()) >= 0
            refuse_unless(sound, f"spec.prices[{index}].perHour", "must give a resource a price of 0 or more")


def scenario_document(name: str, **spec: Any) -> dict[str, Any]:
    return {"apiVersion": API_VERSION, "kind": "Scenario", "metadata": {"name": name}, "spec": spec}
