"""Forms that change one object. Each starts from the object as the scenario leaves it, and edits only what changed."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, cast, get_args

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from dispatch.scenarios import edits
from dispatch.scenarios.drafting import Drafting
from dispatch.scenarios.proposals import configuration_of, with_usage_sharing
from dispatch.scenarios.releases import BY_USAGE, PER_FLAVOR, PROPOSED, WEIGHTED_SHARE
from queues.manifests.decoding import Document, Manifest
from queues.manifests.quantities import parse_duration, parse_quantity
from queues.manifests.schema import annotations, kueue
from queues.manifests.schema.configuration import ALL_AT_ONCE, DYNAMIC_WEIGHT, INCREMENTAL, ORDERED

_NO_SHARING = "NoAdmissionFairSharing"
_MOST_TEAMS = 500  # Django takes 1,000 fields in a request
_QUOTA_FIELDS: tuple[edits.QuotaField, ...] = get_args(edits.QuotaField)


class ParsedField(forms.CharField):
    """Text that one of the manifest parsers accepts."""

    def __init__(self, parse: Callable[[str], object], **options: Any) -> None:
        super().__init__(max_length=200, **options)
        self.parse = parse

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            _ = value and self.parse(value)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class LongSelect(forms.Select):
    """Django renders two templates for each option, which for a thousand queues takes longer than all else."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        options = ((key, " selected" if key == value else "", title) for key, title in self.choices)
        return format_html(
            '<select name="{}"{}>{}</select>',
            name,
            flatatt(self.build_attrs(self.attrs, attrs)),
            format_html_join("", '<option value="{}"{}>{}</option>', options),
        )


def choice(values: Iterable[str], **options: Any) -> forms.ChoiceField:
    choices = [(each, f"{each} (proposed)" if each in PROPOSED else each) for each in values]
    return forms.ChoiceField(choices=choices, widget=LongSelect, **options)


class EditForm(forms.Form):
    """One step of the scenario editor. `target` is the value of the field of that name, whose change reloads it."""

    title: ClassVar[str]
    needs: ClassVar[tuple[str, ...]]  # it is offered where the snapshot has one of these kinds

    def __init__(self, drafting: Drafting, target: str, data: Any) -> None:
        super().__init__(data, auto_id="edit-%s")
        self.drafting = drafting
        self.grid: list[tuple[str, str, list[forms.BoundField]]] = []
        self.prepare(target)

    @classmethod
    def suits(cls, drafting: Drafting) -> bool:
        return any(objects.by_kind.get(kind) for objects in drafting.clusters.values() for kind in cls.needs)

    def prepare(self, target: str) -> None:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def plain_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("quota-")]


class ObjectForm(EditForm):
    @classmethod
    def targets(cls, drafting: Drafting) -> dict[str, tuple[str, Manifest]]:
        return drafting.labelled(cls.needs[0])

    def prepare(self, target: str) -> None:
        labelled = self.targets(self.drafting)
        target = target if target in labelled else next(iter(labelled))
        self.cluster, self.manifest = labelled[target]
        self.fields["target"] = choice(labelled, label=self.needs[0], initial=target)
        self.edits: dict[str, Callable[[Document, Any], Document]] = {}
        self.add_fields()

    def add_fields(self) -> None:
        raise NotImplementedError

    def add(self, name: str, field: forms.Field, edit: Callable[[Document, Any], Document]) -> None:
        self.fields[name], self.edits[name] = field, edit

    def add_weight(self, weight: float) -> None:
        self.add(
            "weight", ParsedField(_not_negative, label="Fair-sharing weight", initial=f"{weight:g}"), edits.set_weight
        )

    def add_stop_policy(self, policy: str) -> None:
        field = choice(get_args(kueue.StopPolicy), label="Stop policy", initial=policy)
        self.add("stop", field, lambda document, value: edits.set_spec(document, stopPolicy=value))

    def add_quotas(self) -> None:
        for row, (flavor, quota) in enumerate(edits.quotas_of(self.manifest.document())):
            for name in _QUOTA_FIELDS:
                field = ParsedField(_not_negative, required=name == "nominalQuota", initial=str(quota.get(name, "")))
                field.widget.attrs |= {
                    "class": "form-control form-control-sm",
                    "aria-label": f"{name} of {quota['name']} in {flavor}",
                }
                self.add(f"quota-{row}-{name}", field, _quota_edit(flavor, quota["name"], name))
            self.grid.append((flavor, quota["name"], [self[f"quota-{row}-{name}"] for name in _QUOTA_FIELDS]))

    def save(self) -> None:
        document = edits.applicable(self.manifest.document())
        changed = [name for name in self.changed_data if name in self.edits]
        for name in changed:
            document = self.edits[name](document, self.cleaned_data[name])
        if changed:
            self.drafting.put(self.cluster, document)


def _quota_edit(flavor: str, resource: str, field: edits.QuotaField) -> Callable[[Document, Any], Document]:
    return lambda document, amount: edits.set_quota(document, flavor, resource, amount or None, field)


def _by_keyword(edit: Callable[..., Document], keyword: str) -> Callable[[Document, Any], Document]:
    return lambda document, value: edit(document, **{keyword: value})


class ClusterQueueForm(ObjectForm):
    title, needs = "Change a ClusterQueue", ("ClusterQueue",)

    def add_fields(self) -> None:
        spec = cast(kueue.ClusterQueue, self.manifest.value).spec
        strategies = ("StrictFIFO", "BestEffortFIFO", PER_FLAVOR)
        self.add(
            "strategy",
            choice(strategies, label="Queueing strategy", initial=spec.queueing_strategy),
            edits.set_strategy,
        )
        self.add_sharing(spec.admission_mode)
        self.add("cohort", forms.CharField(required=False, max_length=253, initial=spec.parent), edits.set_cohort)
        self.add_weight(spec.weight)
        fair = "On" if self.drafting.clusters[self.cluster].configuration.fair_strategies else "Off"
        help_text = "For the whole cluster. The weight counts only with it on."
        self.fields["fair"] = choice(["Off", "On"], label="Fair sharing in cohorts", initial=fair, help_text=help_text)
        self.add_stop_policy(spec.stop_policy)
        preemption, fungibility = spec.preemption, spec.flavor_fungibility
        for name, label, last, initial in (
            ("within", "Preempt within the queue", ["LowerOrNewerEqualPriority"], preemption.within_cluster_queue),
            ("reclaim", "Reclaim within the cohort", ["Any"], preemption.reclaim_within_cohort),
            ("borrow", "Preempt to borrow", [], preemption.borrow_within_cohort.policy),
        ):
            field = choice(["Never", "LowerPriority", *last], label=label, initial=initial)
            self.add(name, field, _by_keyword(edits.set_preemption, name))
        for verb, stated in (("borrow", fungibility.when_can_borrow), ("preempt", fungibility.when_can_preempt)):
            usual = stated if stated == "TryNextFlavor" else "MayStopSearch"
            field = choice(["MayStopSearch", "TryNextFlavor"], label=f"When a flavor can {verb}", initial=usual)
            self.add(f"can_{verb}", field, _by_keyword(edits.set_fungibility, f"can_{verb}"))
        self.add_quotas()

    def add_sharing(self, mode: str) -> None:
        field = choice((_NO_SHARING, BY_USAGE, WEIGHTED_SHARE), label="Sharing between LocalQueues", initial=mode)
        self.add("sharing", field, edits.set_admission_mode)

    def save(self) -> None:
        super().save()
        objects = self.drafting.clusters[self.cluster]
        settings = before = configuration_of(objects)
        # The mode does nothing without its block in the Configuration.
        by_usage = "sharing" in self.changed_data and self.cleaned_data["sharing"] == BY_USAGE
        if by_usage and not objects.configuration.admission_fair_sharing:
            settings = with_usage_sharing(settings, objects)
        if "fair" in self.changed_data:
            settings = edits.set_fair_sharing(settings, on=self.cleaned_data["fair"] == "On")
        if settings is not before:
            self.drafting.put(self.cluster, settings)


class WeightsForm(ClusterQueueForm):
    """The weights of all the LocalQueues that share one ClusterQueue, and the mode that makes them count."""

    title = "Set team weights"

    @classmethod
    def targets(cls, drafting: Drafting) -> dict[str, tuple[str, Manifest]]:
        feeders = Counter((cluster, _fed(each)) for cluster, each in drafting.labelled("LocalQueue").values())
        queues = super().targets(drafting).items()
        return {label: each for label, each in queues if 1 < feeders[each[0], each[1].name] <= _MOST_TEAMS}

    @classmethod
    def suits(cls, drafting: Drafting) -> bool:
        return bool(cls.targets(drafting))

    def add_fields(self) -> None:
        mode = cast(kueue.ClusterQueue, self.manifest.value).spec.admission_mode
        self.add_sharing(mode)
        self.fields["sharing"].help_text = "Weights count only with sharing on."
        if mode == _NO_SHARING and not self.is_bound:
            self.initial["sharing"] = BY_USAGE
        self.teams = {
            f"weight-{each.namespace}/{each.name}": each
            for cluster, each in self.drafting.labelled("LocalQueue").values()
            if (cluster, _fed(each)) == (self.cluster, self.manifest.name)
        }
        for name, each in self.teams.items():
            weight = cast(kueue.LocalQueue, each.value).spec.weight
            self.fields[name] = ParsedField(_not_negative, label=name.removeprefix("weight-"), initial=f"{weight:g}")

    def save(self) -> None:
        super().save()
        for name in filter(self.teams.__contains__, self.changed_data):
            self.drafting.put(self.cluster, edits.set_weight(self.teams[name].document(), self.cleaned_data[name]))


def _not_negative(text: str) -> None:
    if parse_quantity(text) < 0:
        raise ValueError("must not be negative")


def _fed(local_queue: Manifest) -> str:
    return cast(kueue.LocalQueue, local_queue.value).spec.cluster_queue


class CohortForm(ObjectForm):
    title, needs = "Change a Cohort", ("Cohort",)

    def add_fields(self) -> None:
        spec = cast(kueue.Cohort, self.manifest.value).spec
        self.add("parent", forms.CharField(required=False, max_length=253, initial=spec.parent), edits.set_cohort)
        self.add_weight(spec.weight)
        self.add_quotas()


class LocalQueueForm(ObjectForm):
    title, needs = "Change a LocalQueue", ("LocalQueue",)

    def add_fields(self) -> None:
        spec = cast(kueue.LocalQueue, self.manifest.value).spec
        self.add_weight(spec.weight)
        self.add_stop_policy(spec.stop_policy)


class DispatcherForm(ObjectForm):
    title, needs = "Change the dispatcher", ("MultiKueueConfig",)

    def add_fields(self) -> None:
        config = cast(kueue.MultiKueueConfig, self.manifest.value)
        settings = self.drafting.clusters[self.cluster].configuration.multi_kueue
        names = {
            ALL_AT_ONCE: "All at once",
            INCREMENTAL: "Incremental",
            ORDERED: "Ordered (proposed)",
            DYNAMIC_WEIGHT: "Dynamic weight (proposed)",
        }
        current = settings.dispatcher_name or (ORDERED if config.states_priorities else ALL_AT_ONCE)
        self.fields["dispatcher"] = forms.ChoiceField(
            choices=list(({current: current} | names).items()), initial=current
        )
        steps = settings.incremental_dispatcher_config
        self.fields["step_size"] = forms.IntegerField(
            min_value=1,
            max_value=20,
            required=False,
            initial=steps and steps.step_size,
            help_text="If incremental. Needs Kueue 0.19.",
        )
        workers = ", ".join(sorted(config.priorities, key=config.priorities.__getitem__))
        field = forms.CharField(label="Workers, most preferred first", max_length=2000, initial=workers)
        self.add("workers", field, lambda document, text: edits.set_workers(document, text.replace(",", " ").split()))
        for name, key, parse in (
            ("timeout", annotations.TIMEOUT, parse_duration),
            ("threshold", annotations.THRESHOLD, annotations.parse_threshold),
        ):
            stated = config.metadata.annotations.get(key, "")
            self.add(
                name, ParsedField(parse, required=False, initial=stated, help_text="If ordered."), _annotation_edit(key)
            )

    def save(self) -> None:
        super().save()
        if {"dispatcher", "step_size"} & set(self.changed_data):
            settings, chosen = configuration_of(self.drafting.clusters[self.cluster]), self.cleaned_data
            self.drafting.put(
                self.cluster, edits.set_dispatcher(settings, chosen["dispatcher"], step_size=chosen["step_size"])
            )


def _annotation_edit(key: str) -> Callable[[Document, Any], Document]:
    return lambda document, text: (
        edits.annotate(document, {key: text}) if text else edits.without_annotations(document, [key])
    )


FORMS: list[type[EditForm]] = [ClusterQueueForm, CohortForm, LocalQueueForm, WeightsForm, DispatcherForm]
