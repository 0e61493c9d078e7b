"""What an input may cost. Each limit is well above what a dump of 100,000 Workloads needs."""

GIB = 1 << 30

MAX_UPLOAD_BYTES = 2 * GIB
MAX_UNPACKED_BYTES = 2 * GIB
MAX_SCENARIO_BYTES = 2 << 20
MAX_FILES = 5_000
MAX_OBJECTS = 1_000_000
MAX_NESTING = 100
# Counted after expansion, in each YAML document that has an anchor.
MAX_ALIASED_NODES = 1_000_000
MAX_REPLICAS = 1_000_000
# Each becomes a Workload of its own.
MAX_DEPLOYMENT_PODS = 200_000
