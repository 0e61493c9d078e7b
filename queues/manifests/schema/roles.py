"""What every kind of job has in common: groups of equal pods, and the labels and annotations that Kueue reads."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, Struct

from queues.manifests import limits
from queues.manifests.errors import InputError, refuse_unless
from queues.manifests.quantities import parse_duration
from queues.manifests.schema import annotations
from queues.manifests.schema.base import LABEL_VALUE_PATTERN, KubeObject, refuse_repeats
from queues.manifests.schema.pods import PodTemplate
from queues.manifests.schema.workload import MAX_POD_SETS, SliceLayer

QUEUE = "kueue.x-k8s.io/queue-name"
PRIORITY_CLASS = "kueue.x-k8s.io/priority-class"
MAX_EXECUTION = "kueue.x-k8s.io/max-exec-time-seconds"
_TOPOLOGY = "kueue.x-k8s.io/podset-"
_BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True) | dict.fromkeys(
    ("0", "f", "F", "false", "False", "FALSE"), False
)

Path = tuple[str | int, ...]


class Role(Struct):
    """The makings of one pod set."""

    name: str
    count: int
    template: PodTemplate
    # Where the template is in the job's document.
    path: Path
    min_count: int | None = None
    # Pods that have ended and will not be replaced.
    done: int = 0

    @property
    def place(self) -> str:
        return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path).lstrip(".")

    def at(self, field: str) -> str:
        return f"{self.place}.{field}".lstrip(".")

    def topology_request(self) -> dict[str, Any]:
        try:
            # A Pod does not know how large its group is.
            most = self.count if self.path else limits.MAX_REPLICAS
            return _topology_request(self.template.metadata.annotations, most)
        except ValueError as error:
            raise InputError(str(error), field=self.at("metadata.annotations")) from None


class Runnable(KubeObject, kw_only=True):
    """An object that Kueue makes a Workload for."""

    namespaced = True
    annotation_parsers = {annotations.RUNTIME: parse_duration}
    # Its name in `integrations.frameworks`.
    framework: ClassVar[str] = ""

    def roles(self) -> list[Role]:
        raise NotImplementedError

    def pod_specs(self, document: dict[str, Any]) -> list[tuple[Role, dict[str, Any]]]:
        """Each role with the spec of its pods as written, and what its operator would add."""
        return [(role, _follow(document, role.path).get("spec") or {}) for role in self.roles()]

    @property
    def labels(self) -> Mapping[str, str]:
        """Those that Kueue reads the queue and the priority from."""
        return self.metadata.labels

    @property
    def finished(self) -> bool:
        return False

    @property
    def live(self) -> bool:
        """Whether a cluster has accepted it, so that Kueue's webhooks have already had their say."""
        return len(self.metadata.generation) > 0

    @property
    def pod_priority_class(self) -> str:
        return next(filter(None, (role.template.spec.priority_class_name for role in self.roles())), "")

    def validate(self) -> None:
        super().validate()
        labels = self.metadata.labels
        for key in (QUEUE, PRIORITY_CLASS):
            valid = key not in labels or re.match(LABEL_VALUE_PATTERN, labels[key])
            refuse_unless(valid, f"metadata.labels[{key}]", "is not a valid label value")
        if MAX_EXECUTION in labels:
            seconds = whole_number(labels[MAX_EXECUTION])
            refuse_unless(seconds, f"metadata.labels[{MAX_EXECUTION}]", "must be a whole number of seconds above 0")
        roles = self.roles()
        if QUEUE in labels:
            refuse_unless(len(roles) <= MAX_POD_SETS, "spec", f"must have at most {MAX_POD_SETS} kinds of pod")
            refuse_repeats([role.name for role in roles], "spec")
        for role in roles:
            too_many = f"asks for more than {limits.MAX_REPLICAS:,} pods"
            refuse_unless(role.count <= limits.MAX_REPLICAS, role.place, too_many)
            role.template.spec.validate(role.at("spec"))
            if QUEUE in labels:
                refuse_unless(role.template.spec.containers, role.at("spec.containers"), "is missing")
                role.topology_request()


def whole_number(text: str) -> int | None:
    """A count in a label or an annotation; None for anything else."""
    return int(text) if re.fullmatch(r"\+?[0-9]{1,10}", text) and int(text) < 2**31 else None


def _follow(document: Any, path: Path) -> Any:
    for step in path:
        document = document[step]
    return document


def _topology_request(annotated: Mapping[str, str], count: int) -> dict[str, Any]:
    stated = {key.removeprefix(_TOPOLOGY): value for key, value in annotated.items() if key.startswith(_TOPOLOGY)}
    modes = [mode for mode in ("required", "preferred", "unconstrained") if f"{mode}-topology" in stated]
    if len(modes) > 1:
        raise ValueError(f"{_TOPOLOGY}{modes[0]}-topology cannot go with {_TOPOLOGY}{modes[1]}-topology")
    request: dict[str, Any] = {mode: stated[f"{mode}-topology"] for mode in modes}
    if "unconstrained" in request:
        if request["unconstrained"] not in _BOOLEANS:
            raise ValueError(f'{_TOPOLOGY}unconstrained-topology must be "true" or "false"')
        request["unconstrained"] = _BOOLEANS[request["unconstrained"]]
    elif modes and "group-name" in stated:
        request["podSetGroupName"] = stated["group-name"]
    return request | _slices(stated, count)


def _slices(stated: dict[str, str], count: int) -> dict[str, Any]:
    level, size = stated.get("slice-required-topology"), stated.get("slice-size")
    if (layers := stated.get("slice-required-topology-constraints")) is not None:
        key = f"{_TOPOLOGY}slice-required-topology-constraints"
        if level or size:
            raise ValueError(f"{key} cannot go with the other slice annotations")
        try:
            parsed = msgspec.json.decode(layers, type=Annotated[list[SliceLayer], Meta(min_length=1, max_length=3)])
        except msgspec.DecodeError:
            raise ValueError(f'{key} must be a JSON list of 1 to 3 {{"topology", "size"}} entries') from None
        sizes = [layer.size for layer in parsed]
        if sizes[0] > count or any(wider % narrower for wider, narrower in pairwise(sizes)):
            raise ValueError(f"{key} needs sizes that are at most the pod count, each dividing the one before")
        return {"podsetSliceRequiredTopologyConstraints": msgspec.to_builtins(parsed)}
    if level is None and size is None:
        return {}
    if not level or not 1 <= (whole_number(size or "") or 0) <= count:
        raise ValueError(f"{_TOPOLOGY}slice-required-topology needs a {_TOPOLOGY}slice-size from 1 to {count}")
    return {"podSetSliceRequiredTopology": level, "podSetSliceSize": int(size or "")}
