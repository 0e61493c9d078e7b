from dispatch.core.admission.lines import Line
from dispatch.core.admission.lines.best_effort import BestEffortLine
from dispatch.core.admission.lines.per_flavor import PerFlavorLine
from dispatch.core.admission.lines.shared import SharedLine
from dispatch.core.admission.lines.strict import StrictLine
from dispatch.core.admission.queues import ClusterQueue

STRATEGIES: dict[str, type[Line]] = {
    "BestEffortFIFO": BestEffortLine,
    "StrictFIFO": StrictLine,
    "StrictFIFOPerFlavor": PerFlavorLine,
}


def line_for(queue: ClusterQueue) -> Line:
    strategy = STRATEGIES[queue.spec.queueing_strategy]
    # Holds on flavors reach across LocalQueues, so that line orders by standing itself.
    if queue.sharing and strategy is not PerFlavorLine:
        return SharedLine(queue, queue.sharing, strategy)
    return strategy(queue)
