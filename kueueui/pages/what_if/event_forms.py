"""Forms that add to the scenario's Scenario document: changes to the work, and capacity gained or lost."""

from typing import Any, ClassVar, cast

from django import forms

from dispatch.scenarios.drafting import job_document
from kueueui.pages.what_if.object_forms import EditForm, LongSelect, ParsedField, choice
from queues.manifests.decoding import Document
from queues.manifests.quantities import parse_amounts, parse_duration
from queues.manifests.schema.kueue import ResourceFlavor


def _duration(label: str, help_text: str = "", *, required: bool = False, **options: Any) -> ParsedField:
    return ParsedField(parse_duration, label=label, help_text=help_text, required=required, **options)


def _text(label: str, help_text: str = "", *, required: bool = True) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, max_length=2000, required=required)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _pairs(text: str) -> dict[str, str]:
    return {name.strip(): value.strip() for name, _, value in (part.partition("=") for part in text.split(",") if part)}


def _stated(**fields: Any) -> Document:
    return {name: value for name, value in fields.items() if value not in ("", None, [], {})}


class EventForm(EditForm):
    needs: ClassVar[tuple[str, ...]] = ("LocalQueue",)
    ends: ClassVar[bool] = True  # whether it can last only a while

    def prepare(self, target: str) -> None:
        self.cluster = ""
        self.fields |= self.own_fields()
        self.fields["at"] = _duration("After", "Such as 2h. Empty: from the start.")
        if self.ends:
            self.fields["for"] = _duration("For", "Empty: for good.")

    def own_fields(self) -> dict[str, forms.Field]:
        return {}

    def action(self, data: dict[str, Any]) -> Document:
        raise NotImplementedError

    def pick(self, kind: str, label: str) -> tuple[str, str]:
        """The namespace and name of a chosen object. The edit is then for its cluster."""
        self.cluster, manifest = self.drafting.labelled(kind)[label]
        return manifest.namespace, manifest.name

    def save(self) -> None:
        data = self.cleaned_data
        action = self.action(data)
        self.drafting.add_edit(self.cluster, _stated(at=data.get("at"), **{"for": data.get("for")}) | action)


class SubmitForm(EventForm):
    title, ends = "Submit a job", False

    def own_fields(self) -> dict[str, forms.Field]:
        classes = {each.name for _, each in self.drafting.labelled("WorkloadPriorityClass").values()}
        return {
            "queue": choice(self.drafting.labelled("LocalQueue"), label="LocalQueue"),
            "name": forms.CharField(max_length=63, initial="my-job"),
            "pods": forms.IntegerField(min_value=1, max_value=100_000, initial=1),
            "requests": ParsedField(
                parse_amounts, label="Each pod asks for", help_text="Such as nvidia.com/gpu=8,cpu=32."
            ),
            "flavor": choice(
                ["", *self.drafting.labelled("ResourceFlavor")], label="Only on the flavor", required=False
            ),
            "priority": choice(["", *sorted(classes)], label="Priority class", required=False),
            "runtime": _duration("Runs for", required=True, initial="1h"),
        }

    def action(self, data: dict[str, Any]) -> Document:
        flavor = data["flavor"] and cast(
            ResourceFlavor, self.drafting.labelled("ResourceFlavor")[data["flavor"]][1].value
        )
        job = job_document(
            *self.pick("LocalQueue", data["queue"]),
            data["name"],
            pods=data["pods"],
            requests=_pairs(data["requests"]),
            runtime=data["runtime"],
            priority_class=data["priority"],
            flavor=flavor or None,
        )
        return {"apply": {"manifests": [job]}}


class WorkloadsForm(EventForm):
    def prepare(self, target: str) -> None:
        self.queues = self.drafting.named_queues()
        choices = [("", "Any"), *((each, each) for each in self.queues)]
        self.fields["queue"] = forms.ChoiceField(label="LocalQueue", required=False, choices=choices, widget=LongSelect)
        self.fields["names"] = _text("Workloads or jobs", "By name. Empty: all of them.", required=False)
        super().prepare(target)

    def chosen(self, data: dict[str, Any]) -> Document:
        self.cluster, namespace, queue = self.queues.get(data["queue"], ("", "", ""))
        return {"workloads": _stated(namespace=namespace, localQueue=queue, names=_words(data["names"]))}


class PriorityForm(WorkloadsForm):
    title = "Reprioritise workloads"

    def own_fields(self) -> dict[str, forms.Field]:
        return {"priority": forms.IntegerField(min_value=-(2**31), max_value=2**31 - 1)}

    def action(self, data: dict[str, Any]) -> Document:
        return {"setPriority": self.chosen(data) | {"priority": data["priority"]}}


class HoldForm(WorkloadsForm):
    title = "Hold workloads"

    def action(self, data: dict[str, Any]) -> Document:
        return {"hold": self.chosen(data)}


class DeleteForm(WorkloadsForm):
    title, ends = "Delete workloads", False

    def action(self, data: dict[str, Any]) -> Document:
        return {"deleteWorkloads": self.chosen(data)}


class RerouteForm(WorkloadsForm):
    title, ends = "Send workloads to another queue", False

    def own_fields(self) -> dict[str, forms.Field]:
        return {"to": _text("To the LocalQueue", "Its name, in their own namespace.")}

    def action(self, data: dict[str, Any]) -> Document:
        chosen = self.chosen(data)
        # As the list beside it spells them.
        name = data["to"].removeprefix(f"{chosen['workloads'].get('namespace')}/")
        return {"reroute": chosen | {"toLocalQueue": name}}


class ScaleForm(WorkloadsForm):
    title = "Scale a team's load"

    def own_fields(self) -> dict[str, forms.Field]:
        return {"factor": forms.FloatField(min_value=0, max_value=100, initial=2)}

    def action(self, data: dict[str, Any]) -> Document:
        return {"scaleLoad": self.chosen(data) | {"factor": data["factor"]}}


class ShiftForm(WorkloadsForm):
    title = "Shift a team's load"

    def own_fields(self) -> dict[str, forms.Field]:
        return {"by": _duration("By", required=True, initial="1h"), "direction": choice(["later", "earlier"])}

    def action(self, data: dict[str, Any]) -> Document:
        return {"shiftLoad": self.chosen(data) | {data["direction"]: data["by"]}}


class DelaysForm(EditForm):
    title, needs = "Delay checks and pod start-up", ("ClusterQueue",)

    def prepare(self, target: str) -> None:
        self.fields |= {"admissionChecks": _duration("Admission checks take"), "podStartup": _duration("Pods start in")}

    def save(self) -> None:
        self.drafting.spec["delays"] = _stated(**self.cleaned_data)


class LoseFlavorForm(EventForm):
    title, needs = "Lose a flavor", ("ResourceFlavor",)

    def own_fields(self) -> dict[str, forms.Field]:
        return {"flavor": choice(self.drafting.labelled("ResourceFlavor"))}

    def action(self, data: dict[str, Any]) -> Document:
        return {"loseFlavor": {"name": self.pick("ResourceFlavor", data["flavor"])[1]}}


class NodesForm(EventForm):
    needs = ("Topology",)  # without one, Kueue does not look at Nodes

    def prepare(self, target: str) -> None:
        if len(self.drafting.clusters) > 1:
            self.fields["cluster"] = choice(self.drafting.clusters)
        super().prepare(target)

    def save(self) -> None:
        self.cluster = self.cleaned_data.get("cluster", "")
        super().save()


class AddNodesForm(NodesForm):
    title = "Add Nodes"

    def own_fields(self) -> dict[str, forms.Field]:
        return {
            "like": _text("Like the Node"),
            "count": forms.IntegerField(min_value=1, max_value=10_000, initial=1),
            "labels": _text("With the labels", "Such as example.com/rack=r9.", required=False),
        }

    def action(self, data: dict[str, Any]) -> Document:
        return {"addNodes": _stated(like=data["like"], count=data["count"], labels=_pairs(data["labels"]))}


class LoseNodesForm(NodesForm):
    title = "Lose Nodes"

    def own_fields(self) -> dict[str, forms.Field]:
        return {
            "names": _text("By name", required=False),
            "labels": _text("Or by label", "Such as example.com/rack=r1.", required=False),
            "count": forms.IntegerField(label="Only this many", min_value=1, max_value=10**6, required=False),
        }

    def action(self, data: dict[str, Any]) -> Document:
        selector = _stated(matchLabels=_pairs(data["labels"]))
        return {"loseNodes": _stated(names=_words(data["names"]), selector=selector, count=data["count"])}


class LoseClusterForm(EventForm):
    title, needs = "Lose a cluster", ("MultiKueueCluster", "Cluster")

    def prepare(self, target: str) -> None:
        super().prepare(target)
        if not self.drafting.labelled("MultiKueueCluster"):  # Karmada has no clock
            del self.fields["at"], self.fields["for"]

    def own_fields(self) -> dict[str, forms.Field]:
        return {
            "which": choice(
                [each.name for kind in self.needs for _, each in self.drafting.labelled(kind).values()], label="Cluster"
            )
        }

    def action(self, data: dict[str, Any]) -> Document:
        return {"loseCluster": {"name": data["which"]}}


class AddClusterForm(LoseClusterForm):
    title = "Add a cluster"

    def own_fields(self) -> dict[str, forms.Field]:
        model = super().own_fields()["which"]
        model.label = "As a copy of"
        return {"name": _text("Name"), "which": model}

    def action(self, data: dict[str, Any]) -> Document:
        return {"addCluster": {"name": data["name"], "like": data["which"]}}


class PriceForm(EditForm):
    title, needs = "Put a price on a flavor", ("ResourceFlavor",)

    def prepare(self, target: str) -> None:
        self.fields["flavor"] = choice(self.drafting.labelled("ResourceFlavor"))
        self.fields["price"] = ParsedField(parse_amounts, label="For an hour", help_text="Such as nvidia.com/gpu=3.20.")

    def save(self) -> None:
        cluster, flavor = self.drafting.labelled("ResourceFlavor")[self.cleaned_data["flavor"]]
        price = {"flavor": flavor.name, "cluster": cluster, "perHour": _pairs(self.cleaned_data["price"])}
        self.drafting.spec.setdefault("prices", []).append(price)


class RebalanceForm(EditForm):
    title, needs = "Rebalance Karmada's bindings", ("Cluster",)

    def prepare(self, target: str) -> None:
        """There is nothing to choose."""

    def save(self) -> None:
        self.drafting.spec["rebalance"] = True


WORK: list[type[EditForm]] = [
    SubmitForm,
    PriorityForm,
    HoldForm,
    DeleteForm,
    RerouteForm,
    ScaleForm,
    ShiftForm,
    DelaysForm,
]
CAPACITY: list[type[EditForm]] = [
    LoseFlavorForm,
    AddNodesForm,
    LoseNodesForm,
    AddClusterForm,
    LoseClusterForm,
    PriceForm,
    RebalanceForm,
]
