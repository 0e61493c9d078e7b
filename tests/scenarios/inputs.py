from functools import cache

from dispatch.analysis import run
from dispatch.models import Comparison
from kueueui.pages.home import SAMPLES_DIR
from queues.manifests.reading import read_paths
from tests.builders import GPU, Result, kube
from tests.support.work import run_queued


def of(namespace, *names):
    return {"workloads": {"namespace": namespace, "names": list(names)}}


def batch_job(key, gpus=1, runtime="100s"):
    namespace, name = key.split("/")
    meta = {
        "namespace": namespace,
        "labels": {"kueue.x-k8s.io/queue-name": "main"},
        "annotations": {"kueueui/runtime": runtime},
    }
    pod = {"containers": [{"name": "main", "resources": {"requests": {GPU: gpus}}}]}
    return kube("Job", name, api="batch/v1", meta=meta, spec={"template": {"spec": pod}})


@cache
def sample(name):
    return read_paths([SAMPLES_DIR / name], redact=True)


def run_on(dump, scenario=(), mode="now", **options):
    return Result(run.simulate(dump, scenario, run.RunOptions(mode=mode, **options)))


def url(snapshot, rest=""):
    return f"/snapshots/{snapshot.pk}/what-if/{rest}"


def newest():
    run_queued()
    comparison = Comparison.objects.first()
    assert comparison.state == "ready", comparison.error
    return comparison


def add(client, snapshot, form, text="", **fields):
    """The scenario's text after a form is sent, with the values that it showed except for `fields`."""
    chosen = {"manifests": text, "form": form} | {name: fields[name] for name in fields if name == "target"}
    shown = client.post(url(snapshot, "edit/form/"), chosen).context["builder"]
    first = {name: field.choices[0][0] for name, field in shown.fields.items() if hasattr(field, "choices")}
    values = first | {each.name: each.value() for each in shown if each.value() is not None}
    context = client.post(url(snapshot, "edit/form/"), chosen | values | fields | {"add": 1}).context
    return context["new_text"] if not context["builder"].errors else context["builder"].errors
