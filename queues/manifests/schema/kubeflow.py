"""Kubeflow's training jobs and MPIJob, which differ only in what they call their roles."""

from typing import Any, ClassVar

from msgspec import field

from queues.manifests.errors import refuse_unless
from queues.manifests.schema.base import UNREAD, Count, Lenient, Strict, Unread
from queues.manifests.schema.batch import JobConditions
from queues.manifests.schema.pods import PodTemplate
from queues.manifests.schema.roles import Role, Runnable


class ReplicaSpec(Strict):
    template: PodTemplate
    replicas: Count = 1
    restart_policy: Unread = UNREAD


class SchedulingPolicy(Lenient):
    priority_class: str = ""


class RunPolicy(Lenient):
    scheduling_policy: SchedulingPolicy = field(default_factory=SchedulingPolicy)


class TrainingSpec(Lenient, kw_only=True):
    replica_specs: dict[str, ReplicaSpec]
    run_policy: RunPolicy = field(default_factory=RunPolicy)


class TrainingJob(Runnable, kw_only=True):
    group = "kubeflow.org"
    # In the order of their pod sets.
    role_names: ClassVar[tuple[str, ...]] = ("Master", "Worker")

    spec: TrainingSpec
    status: JobConditions = field(default_factory=JobConditions)

    @property
    def _roles_field(self) -> str:
        spec: Any = self.spec
        return str(spec.__struct_encode_fields__[spec.__struct_fields__.index("replica_specs")])

    def roles(self) -> list[Role]:
        specs = self.spec.replica_specs
        # The training operator accepts a role's name in any case.
        written = {key.lower(): key for key in specs}
        return [
            Role(name, specs[key].replicas, specs[key].template, ("spec", self._roles_field, key, "template"))
            for name in map(str.lower, self.role_names)
            if (key := written.get(name))
        ]

    @property
    def finished(self) -> bool:
        return self.status.any_holds("Succeeded", "Failed")

    @property
    def pod_priority_class(self) -> str:
        return self.spec.run_policy.scheduling_policy.priority_class or super().pod_priority_class

    def validate(self) -> None:
        super().validate()
        known = 0 < len(self.roles()) == len(self.spec.replica_specs)
        refuse_unless(known, f"spec.{self._roles_field}", f"must have roles among {', '.join(self.role_names)}")


class PyTorchSpec(TrainingSpec, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="pytorchReplicaSpecs")


class PyTorchJob(TrainingJob, kw_only=True):
    framework = "kubeflow.org/pytorchjob"

    spec: PyTorchSpec


class TFSpec(TrainingSpec, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="tfReplicaSpecs")


class TFJob(TrainingJob, kw_only=True):
    framework = "kubeflow.org/tfjob"
    role_names = ("Chief", "Master", "PS", "Worker", "Evaluator")

    spec: TFSpec


class XGBoostSpec(TrainingSpec, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="xgbReplicaSpecs")


class XGBoostJob(TrainingJob, kw_only=True):
    framework = "kubeflow.org/xgboostjob"

    spec: XGBoostSpec


class PaddleSpec(TrainingSpec, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="paddleReplicaSpecs")


class PaddleJob(TrainingJob, kw_only=True):
    framework = "kubeflow.org/paddlejob"

    spec: PaddleSpec


class JAXSpec(TrainingSpec, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="jaxReplicaSpecs")


class JAXJob(TrainingJob, kw_only=True):
    framework = "kubeflow.org/jaxjob"
    role_names = ("Worker",)

    spec: JAXSpec


class MPISpec(TrainingSpec, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="mpiReplicaSpecs")


class MPIJob(TrainingJob, kw_only=True):
    framework = "kubeflow.org/mpijob"
    role_names = ("Launcher", "Worker")

    spec: MPISpec
