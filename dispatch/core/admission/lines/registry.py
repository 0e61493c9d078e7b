from dispatch.core.admission.lines import Line
from dispatch.core.admission.lines.best_effort import BestEffortLine
from dispatch.core.admission.lines.per_flavor import PerFlavorLine
from dispatch.core.admission.lines.shared import SharedBestEffortLine, SharedStrictLine
from dispatch.core.admission.lines.strict import StrictLine
from dispatch.core.admission.queues import ClusterQueue


def line_for(queue: ClusterQueue) -> Line:
    sharing = queue.sharing
    match queue.spec.queueing_strategy:
        case "BestEffortFIFO":
            return SharedBestEffortLine(queue, sharing) if sharing else BestEffortLine(queue)
        case "StrictFIFO":
            return SharedStrictLine(queue, sharing) if sharing else StrictLine(queue)
        case "StrictFIFOPerFlavor":
            return PerFlavorLine(queue)
