"""Forms that change where a Karmada policy places its replicas."""

from typing import cast

from django import forms

from dispatch.analysis.fleets.division import STRATEGIES
from dispatch.scenarios import edits
from kueueui.pages.what_if.object_forms import EditForm, ObjectForm
from queues.manifests.decoding import Document
from queues.manifests.errors import listing
from queues.manifests.schema.karmada import Policy


class PolicyForm(ObjectForm):
    title, needs = "Change a PropagationPolicy", ("PropagationPolicy",)

    def add_fields(self) -> None:
        placement = cast(Policy, self.manifest.value).spec.placement
        field: forms.Field
        if not placement.cluster_affinities:
            named = placement.cluster_affinity.cluster_names if placement.cluster_affinity else ()
            help_text = "Empty: all that its other rules allow."
            field = forms.CharField(required=False, max_length=4000, initial=", ".join(named), help_text=help_text)
            self.add("clusters", field, _set_clusters)
        listed = placement.weights.static_weight_list if placement.weights else ()
        stated = ", ".join(f"{name}={each.weight}" for each in listed for name in each.target_cluster.cluster_names)
        help_text = "For static weights, such as east=2, west=1. They replace the policy's own."
        field = forms.CharField(required=False, max_length=4000, initial=stated, help_text=help_text)
        self.add("weights", field, _set_weights)
        # Last, since it drops the weights that another strategy would not read.
        field = forms.ChoiceField(choices=list(STRATEGIES.items()), initial=placement.strategy)
        self.add("strategy", field, edits.set_division)

    def clean_clusters(self) -> list[str]:
        return self._known(self.cleaned_data["clusters"].replace(",", " ").split(), "clusters")

    def clean_weights(self) -> dict[str, int]:
        pairs = [word.partition("=") for word in self.cleaned_data["weights"].replace(",", " ").split()]
        if not all(weight.isascii() and weight.isdigit() for _, _, weight in pairs):
            raise forms.ValidationError("Give each cluster a whole number, as in east=2, west=1.")
        if pairs and "weights" in self.changed_data and self.data.get("strategy") != "Static":
            raise forms.ValidationError("Only the strategy Static weights reads these.")
        self._known([name for name, _, _ in pairs], "weights")
        return {name: int(weight) for name, _, weight in pairs}

    def _known(self, names: list[str], field: str) -> list[str]:
        clusters = self.drafting.labelled("Cluster")
        if field in self.changed_data and (unknown := [name for name in names if name not in clusters]):
            raise forms.ValidationError(f"There is no cluster {unknown[0]}. There are {listing(list(clusters))}.")
        return names


class ClusterPolicyForm(PolicyForm):
    title, needs = "Change a ClusterPropagationPolicy", ("ClusterPropagationPolicy",)


def _set_clusters(policy: Document, names: list[str]) -> Document:
    return edits.set_spec(policy, placement={"clusterAffinity": {"clusterNames": names or None}})


def _set_weights(policy: Document, weights: dict[str, int]) -> Document:
    listed = [{"targetCluster": {"clusterNames": [name]}, "weight": weight} for name, weight in weights.items()]
    preference = {"staticWeightList": listed} if listed else None
    return edits.set_spec(policy, placement={"replicaScheduling": {"weightPreference": preference}})


FORMS: list[type[EditForm]] = [PolicyForm, ClusterPolicyForm]
