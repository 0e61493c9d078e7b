from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.dispatchers.all_at_once import AllAtOnce
from dispatch.core.fleet.dispatchers.dynamic_weight import DynamicWeight
from dispatch.core.fleet.dispatchers.incremental import Incremental
from dispatch.core.fleet.dispatchers.ordered import Ordered
from queues.manifests.schema.configuration import ALL_AT_ONCE, DYNAMIC_WEIGHT, INCREMENTAL, ORDERED, MultiKueueSettings
from queues.manifests.schema.kueue import MultiKueueConfig

DISPATCHERS: dict[str, type[Dispatcher]] = {
    ALL_AT_ONCE: AllAtOnce,
    INCREMENTAL: Incremental,
    ORDERED: Ordered,
    DYNAMIC_WEIGHT: DynamicWeight,
}


def dispatcher_name(config: MultiKueueConfig, settings: MultiKueueSettings) -> str:
    return settings.dispatcher_name or (ORDERED if config.states_priorities else ALL_AT_ONCE)
