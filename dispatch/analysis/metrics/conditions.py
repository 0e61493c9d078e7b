"""Conditions on a run's figures: `p95-wait<=30m`, `team-a:preemptions>0`, `mean-wait>baseline+10%`."""

import operator
import re
from dataclasses import dataclass
from difflib import get_close_matches
from math import inf

from msgspec.structs import replace

from dispatch.analysis.metrics.measures import MEASURES, Measure
from dispatch.analysis.metrics.summary import Summary, head_counts, summary, team_of
from dispatch.analysis.run import Outcome
from dispatch.core.admission.workload import Workload
from dispatch.words.units import joined
from queues.manifests.errors import InputError
from queues.manifests.quantities import parse_duration

_OPERATORS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_FORM = re.compile(rf"(?:([\w./-]+):)?([\w-]+)({'|'.join(_OPERATORS)})(baseline(?:$|[+-]))?(.*)", re.ASCII)
_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]{1,15})?|\.[0-9]{1,15}")
_OTHER_NAMES = {"utilization": "utilisation", "pending": "waiting", "median-wait": "p50-wait"}
MAX_LENGTH = 400


@dataclass(frozen=True)
class Condition:
    text: str
    measure: Measure
    operator: str
    # The limit is `amount`, plus the baseline's figure times `of_baseline`.
    amount: float
    of_baseline: float | None = None
    team: str = ""  # a namespace, or a LocalQueue as namespace/name

    def __str__(self) -> str:
        return self.text

    def figures(self, outcome: Outcome) -> Summary:
        """The summary that the other methods take: the whole run's, or the team's."""
        return team_summary(outcome, self.team) if self.team else summary(outcome)

    def value(self, figures: Summary) -> float | None:
        """A run that ended in a preemption loop ranks worst on every figure."""
        return self.measure.worst if figures.livelock else self.measure.of(figures)

    def limit(self, baseline: Summary | None = None) -> float | None:
        if self.of_baseline is None:
            return self.amount
        if baseline is None:
            raise InputError(f"{self.text}: there is no baseline to compare with here; give a number")
        before = self.value(baseline)
        if before is None or abs(before) == inf:
            return before
        return before * self.of_baseline + self.amount

    def comparable(self, figures: Summary, baseline: Summary) -> tuple[Summary, Summary]:
        """Never cannot be held against never, so then the waits of those that start are, unless more never do."""
        if self.of_baseline is None or not self.measure.is_wait or not baseline.wait.of_started:
            return figures, baseline
        if baseline.livelock or not self.value(figures) == self.value(baseline) == inf:
            return figures, baseline
        if figures.wait.of_started and figures.wait.never_started <= baseline.wait.never_started:
            figures = replace(figures, wait=figures.wait.of_started)
        return figures, replace(baseline, wait=baseline.wait.of_started)

    def _value_and_limit(self, figures: Summary, baseline: Summary | None) -> tuple[float | None, float | None]:
        if baseline:
            figures, baseline = self.comparable(figures, baseline)
        return self.value(figures), self.limit(baseline)

    def holds(self, figures: Summary, baseline: Summary | None = None) -> bool:
        """False where the input has no such figure, as for a cost without prices."""
        value, limit = self._value_and_limit(figures, baseline)
        # Rounding keeps a share of 0.1 + 0.2 from being more than 30%.
        return value is not None and limit is not None and _OPERATORS[self.operator](round(value, 9), round(limit, 9))

    def shortfall(self, figures: Summary, baseline: Summary | None = None) -> float:
        """How far the figure is from making this hold, for ranking: 0 only if it does, infinite for never."""
        if self.holds(figures, baseline):
            return 0
        value, limit = self._value_and_limit(figures, baseline)
        if value is None or limit is None or inf in (abs(value), abs(limit)):
            return inf
        return max(abs(value - limit), 1e-9)


def parse_condition(text: str) -> Condition:
    """Raises InputError."""
    compact = "".join(text.split())
    match = _FORM.fullmatch(compact) if len(compact) <= MAX_LENGTH else None
    if not match:
        raise InputError(f"{text[:60]!r} is not a condition such as p95-wait<=30m or team-a:preemptions>0")
    team, name, sign, baseline, value = match.groups("")
    try:
        measure = measure_named(name)
        if team and not measure.by_team:
            raise ValueError(f"{measure.name} is a figure of the whole run, not of one team")
        amount, of_baseline = _limit(measure, baseline, value)
    except ValueError as error:
        raise InputError(f"{compact}: {error}") from None
    return Condition(compact, measure, sign, amount, of_baseline, team)


def measure_named(name: str) -> Measure:
    name = name.lower().replace("_", "-")
    if found := MEASURES.get(_OTHER_NAMES.get(name, name)):
        return found
    close = get_close_matches(name, MEASURES, 1)
    hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(MEASURES)}"
    raise ValueError(f"there is no figure {name}; {hint}")


def _limit(measure: Measure, baseline: str, value: str) -> tuple[float, float | None]:
    if not baseline:
        return _amount(measure, value), None
    if baseline == "baseline":
        return 0, 1
    direction = -1 if baseline.endswith("-") else 1
    if value.endswith("%") and measure.unit != "share":
        return 0, 1 + direction * _number(value[:-1]) / 100
    return direction * _amount(measure, value), 1


def _amount(measure: Measure, value: str) -> float:
    if measure.unit == "seconds":
        return int(parse_duration(value))
    if measure.unit != "share":
        return _number(value)
    share = _number(value[:-1]) / 100 if value.endswith("%") else _number(value)
    if share > 1:
        raise ValueError(f"{measure.name} is a share: write it as 80% or 0.8")
    return share


def _number(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text[:40]!r} is not a number such as 0 or 2.5")
    return float(text)


def is_of_team(workload: Workload, team: str) -> bool:
    return team in (workload.namespace, team_of(workload))


def team_summary(outcome: Outcome, team: str) -> Summary:
    """Counts and waits are the team's; the other figures stay the run's. Raises InputError for an unknown team."""
    everyone = [workload for _, workload in outcome.workloads()]
    own = [workload for workload in everyone if is_of_team(workload, team)]
    if not own:
        known = joined(sorted({workload.namespace for workload in everyone}), 8) or "none"
        raise InputError(f"no workload belongs to {team}; the namespaces with workloads are {known}")
    return replace(summary(outcome), **head_counts(own, outcome))
