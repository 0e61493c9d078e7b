"""What an input may cost. Each limit is well above what a dump of 100,000 Workloads needs."""

GIB = 1 << 30

MAX_UPLOAD_BYTES = 2 * GIB
MAX_UNPACKED_BYTES = 2 * GIB
MAX_SCENARIO_BYTES = 2 << 20
# How many times an archive may shrink what it holds, once that is more than 64 MiB.
MAX_COMPRESSION = 500
MAX_FILES = 5_000
MAX_OBJECTS = 1_000_000
MAX_NESTING = 100
MAX_COHORT_LEVELS = 100
# A List in block style is read some entries at a time, and may be larger.
MAX_YAML_DOCUMENT_BYTES = 32 << 20
MAX_UNINDENTED_LINES = 5_000_000
# What all the aliases of an input stand for.
MAX_ALIASED_NODES = 1_000_000
MAX_REPLICAS = 1_000_000
# Each becomes a Workload of its own.
MAX_DEPLOYMENT_PODS = 200_000
