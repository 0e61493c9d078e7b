"""A dump with its names replaced, which still schedules as it did."""

from queues.manifests.pseudonyms.renaming import pseudonymise
from queues.manifests.pseudonyms.table import Table

__all__ = ["Table", "pseudonymise"]
