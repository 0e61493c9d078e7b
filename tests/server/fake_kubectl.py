"""Stands in for kubectl. It serves $CLUSTERS, a JSON file of {context: {resource: objects or "forbidden"}}.

Like the real one, it prints an empty List as well as an error when a list is forbidden.
"""

import argparse
import json
import os
import sys

parser = argparse.ArgumentParser()
for flag in ("-o", "-n", "--field-selector"):
    parser.add_argument(flag)
parser.add_argument("-A", action="store_true")
parser.add_argument("--context", default="current")
parser.add_argument("verb", choices=["get", "version"])
parser.add_argument("target", nargs="?", default="")
asked = parser.parse_intermixed_args()

with open(os.environ["CLUSTERS"]) as file:
    resources = json.load(file).get(asked.context)
if resources is None:
    sys.exit(f'error: context "{asked.context}" does not exist')
if asked.verb == "version":
    sys.exit()

resource, _, name = asked.target.partition("/")
if resource not in resources:
    sys.exit(f'error: the server doesn\'t have a resource type "{resource}"')
forbidden = resources[resource] == "forbidden"
items = [] if forbidden else resources[resource]
if name:
    named = [item for item in items if (item["metadata"]["namespace"], item["metadata"]["name"]) == (asked.n, name)]
    print(json.dumps(named[0])) if named else sys.exit(f"Error from server: cannot get {asked.target}")
elif asked.o == "yaml":
    print("apiVersion: v1\nkind: List\nitems:", json.dumps(items))
elif resource == "deployments.apps":
    for item in items:
        pod = item["spec"]["template"]["spec"]
        mounted = [volume["configMap"]["name"] for volume in pod["volumes"]]
        print(item["metadata"]["namespace"], item["metadata"]["name"], pod["containers"][0]["image"], *mounted)
else:
    print(*(item["metadata"]["name"] for item in items), end="")
if forbidden:
    sys.exit(f"Error from server (Forbidden): {resource} is forbidden")
