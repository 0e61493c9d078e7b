"""How Karmada divides the replicas of each binding among its member clusters."""

from dispatch.core.fleet.karmada.placement import ClusterWorking, Placement, Trigger
from dispatch.core.fleet.karmada.scheduler import schedule

__all__ = ["ClusterWorking", "Placement", "Trigger", "schedule"]
