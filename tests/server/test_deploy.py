"""The files in deploy/ against the product that they start."""

import pytest
import ryaml
from django.core.management import get_commands, load_command_class

from queues import kubectl
from tests.support.server import ROOT


def read(path):
    return {each.get("kind"): each for each in ryaml.loads_all((ROOT / "deploy" / path).read_text())}


def commands():
    services = read("compose.yaml")[None]["services"]
    server = read("kubernetes/server.yaml")["Deployment"]
    collector = read("kubernetes/collector.yaml")["CronJob"]["spec"]["jobTemplate"]
    pods = [each["spec"]["template"]["spec"] for each in (server, collector)]
    return [services["web"]["command"], services["worker"]["command"], *(pod["containers"][0]["args"] for pod in pods)]


@pytest.mark.parametrize("command", commands(), ids=" ".join)
def test_every_command_line_is_one_that_the_product_takes(command):
    name, *arguments = command
    parser = load_command_class(get_commands()[name], name).create_parser("kueueui", name)
    assert parser.parse_known_args(arguments)[1] == []


def test_the_collector_may_list_what_a_dump_needs_and_nothing_else():
    rules = read("kubernetes/collector.yaml")["ClusterRole"]["rules"]
    listed = {
        f"{resource}.{rule['apiGroups'][0]}".rstrip(".")
        for rule in rules
        if rule["verbs"] == ["list"]
        for resource in rule["resources"]
    }
    kueue = (f"{resource}.{kubectl.KUEUE_GROUP}" for resource in kubectl.KUEUE_RESOURCES)
    assert listed == {*kubectl.KUBERNETES_RESOURCES, *kueue}
    assert all(rule["verbs"] == ["get"] and rule["resourceNames"] for rule in rules if rule["verbs"] != ["list"])
