"""The settings of the Kueue controller: its Configuration, and the version and gates of its Deployment."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from queues.manifests.errors import refuse_unless
from queues.manifests.quantities import Amounts, Duration
from queues.manifests.schema.base import (
    UNREAD,
    Count,
    KubeObject,
    LabelSelector,
    Lenient,
    Metadata,
    Positive,
    Strict,
    Unread,
    refuse_repeats,
)

ALL_AT_ONCE = "kueue.x-k8s.io/multikueue-dispatcher-all-at-once"
INCREMENTAL = "kueue.x-k8s.io/multikueue-dispatcher-incremental"
ORDERED = "kueueui/ordered"
DYNAMIC_WEIGHT = "kueueui/dynamic-weight"
FINAL_SHARE = "LessThanOrEqualToFinalShare"
INITIAL_SHARE = "LessThanInitialShare"

_KUEUE_IMAGE = re.compile(r"(?:^|/)kueue(?:-rhel\d+)?(?::(?P<tag>[\w.-]+))?(?:@sha256:\w+)?$")
_GATES_FLAG = "--feature-gates="


class FairSharingSettings(Strict):
    enable: bool | None = None
    preemption_strategies: tuple[Literal["LessThanOrEqualToFinalShare", "LessThanInitialShare"], ...] = ()


class AdmissionFairSharing(Strict):
    usage_half_life_time: Duration | None = None
    usage_sampling_interval: Duration | None = None
    resource_weights: dict[str, Annotated[float, Meta(ge=0)]] = {}


class Transformation(Strict):
    input: str
    strategy: Literal["Retain", "Replace"] = "Retain"
    multiply_by: str = ""
    outputs: Amounts = field(default_factory=Amounts)


class ResourceSettings(Strict):
    exclude_resource_prefixes: tuple[str, ...] = ()
    transformations: tuple[Transformation, ...] = ()
    quota_check_strategy: Literal["BlockUndeclared", "IgnoreUndeclared"] = "BlockUndeclared"
    device_class_mappings: Unread = UNREAD


class RequeuingStrategy(Strict):
    timestamp: Literal["Eviction", "Creation"] = "Eviction"
    backoff_limit_count: Count | None = None
    backoff_base_seconds: Count = 60
    backoff_max_seconds: Count = 3600


class WaitForPodsReady(Strict):
    enable: bool | None = None
    timeout: Duration | None = None
    block_admission: bool | None = None
    requeuing_strategy: RequeuingStrategy = field(default_factory=RequeuingStrategy)
    recovery_timeout: Unread = UNREAD


class IncrementalSettings(Strict):
    step_size: Positive = 3


class MultiKueueSettings(Strict):
    dispatcher_name: str = ""
    incremental_dispatcher_config: IncrementalSettings | None = None
    worker_lost_timeout: Duration | None = None
    origin: str = "multikueue"
    gc_interval: Unread = UNREAD
    external_frameworks: Unread = UNREAD
    cluster_profile: Unread = UNREAD


class Integrations(Lenient):
    frameworks: tuple[str, ...] = ("batch/job",)
    external_frameworks: tuple[str, ...] = ()


class Configuration(KubeObject):
    group = "config.kueue.x-k8s.io"
    kept_whole = True

    api_version: str = f"{group}/v1beta2"
    kind: str = "Configuration"
    metadata: Metadata = field(default_factory=Metadata)
    namespace: str = "kueue-system"
    fair_sharing: FairSharingSettings | None = None
    admission_fair_sharing: AdmissionFairSharing | None = None
    resources: ResourceSettings = field(default_factory=ResourceSettings)
    wait_for_pods_ready: WaitForPodsReady | None = None
    multi_kueue: MultiKueueSettings = field(default_factory=MultiKueueSettings)
    integrations: Integrations | None = None
    manage_jobs_without_queue_name: bool = False
    managed_jobs_namespace_selector: LabelSelector | None = None
    feature_gates: dict[str, bool] = {}
    webhook: Unread = UNREAD
    leader_election: Unread = UNREAD
    metrics: Unread = UNREAD
    health: Unread = UNREAD
    pprof_bind_address: Unread = UNREAD
    controller: Unread = UNREAD
    tls: Unread = UNREAD
    internal_cert_management: Unread = UNREAD
    client_connection: Unread = UNREAD
    queue_visibility: Unread = UNREAD
    object_retention_policies: Unread = UNREAD
    visibility_server: Unread = UNREAD

    @property
    def fair_strategies(self) -> tuple[str, ...]:
        """Empty where fair sharing is off."""
        settings = self.fair_sharing
        if settings is None or (self.version == "v1beta1" and not settings.enable):
            return ()
        return settings.preemption_strategies or (FINAL_SHARE, INITIAL_SHARE)

    @property
    def pods_ready(self) -> WaitForPodsReady | None:
        """With the defaults of this API version filled in; None where it is off."""
        stated, old = self.wait_for_pods_ready or WaitForPodsReady(), self.version == "v1beta1"
        if old and not stated.enable:
            return None
        blocks = old if stated.block_admission is None else stated.block_admission
        return WaitForPodsReady(
            True, stated.timeout or Duration(300 if old else 1800), blocks, stated.requeuing_strategy
        )

    def validate(self) -> None:
        if self.version == "v1beta2":
            for name, block in (("fairSharing", self.fair_sharing), ("waitForPodsReady", self.wait_for_pods_ready)):
                refuse_unless(not block or block.enable is None, f"{name}.enable", "does not exist in v1beta2")
        refuse_unless(
            self.fair_strategies in ((), (FINAL_SHARE,), (INITIAL_SHARE,), (FINAL_SHARE, INITIAL_SHARE)),
            "fairSharing.preemptionStrategies",
            f"must be {FINAL_SHARE}, {INITIAL_SHARE}, or both in that order",
        )
        refuse_repeats([each.input for each in self.resources.transformations], "resources.transformations[].input")
        refuse_unless(
            self.resources.quota_check_strategy == "BlockUndeclared" or not self.resources.exclude_resource_prefixes,
            "resources.quotaCheckStrategy",
            "IgnoreUndeclared cannot go with excludeResourcePrefixes",
        )
        name = self.multi_kueue.dispatcher_name
        refuse_unless(
            not name.startswith("kueue.x-k8s.io/") or name in (ALL_AT_ONCE, INCREMENTAL),
            "multiKueue.dispatcherName",
            f"Kueue's own dispatchers are {ALL_AT_ONCE} and {INCREMENTAL}",
        )


class Controller(KubeObject):
    """The Deployment that runs Kueue."""

    release: str = ""
    feature_gates: dict[str, bool] = {}


def manager_container(deployment: dict[str, Any]) -> dict[str, Any] | None:
    """Of a Deployment that runs Kueue, the image and the feature gates; None for any other."""
    match deployment:
        case {"spec": {"template": {"spec": {"containers": list(containers)}}}}:
            for container in containers:
                match container:
                    case {"image": str(image)} if found := _KUEUE_IMAGE.search(image):
                        given = container.get("args")
                        arguments = " ".join(map(str, given)) if isinstance(given, list) else ""
                        gates = re.findall(r"--feature-gates[= ]((?:\w+=(?:true|false),?)+)", arguments)
                        return {
                            "name": "manager",
                            "image": f"kueue:{found['tag'] or 'unknown'}",
                            "args": [_GATES_FLAG + each for each in gates],
                        }
    return None


def read_controller(metadata: Metadata, container: dict[str, Any]) -> Controller:
    release = re.match(r"kueue:v?(\d+\.\d+(?:\.\d+)?)", container["image"])
    gates = re.findall(r"(\w+)=(true|false)", ",".join(each.removeprefix(_GATES_FLAG) for each in container["args"]))
    return Controller(
        api_version="apps/v1",
        kind="Controller",
        metadata=metadata,
        release=release[1] if release else "",
        feature_gates={name: value == "true" for name, value in gates},
    )
