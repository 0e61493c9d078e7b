"""Choosing a flavor for one step: the grade of each flavor, and the scan down the list."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dispatch.core.admission.plans import Option, Step
from dispatch.core.admission.preemption.candidates import beyond_victims
from dispatch.core.admission.preemption.search import find_victims
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account, Charges, Pair, charge, refund
from dispatch.core.admission.workload import Admission, Workload
from queues.manifests.limits import MAX_COHORT_LEVELS

REFUSED, WAITS, PREEMPTS, RECLAIMS, FITS = range(5)
_FAR = 1 << 20


class Grade(NamedTuple):
    """How a flavor would serve one step."""

    grade: int  # of its worst resource
    level: int  # the borrow level of that resource
    highest_level: int
    contested: tuple[Pair, ...] = ()
    victims: list[Admission] | None = None  # of the last trial


_FITS_AT = [Grade(FITS, level, level) for level in range(MAX_COHORT_LEVELS + 1)]
Grader = Callable[[Workload, ClusterQueue, Charges], Grade | None]


def scan(
    workload: Workload, queue: ClusterQueue, step: Step, start: int, allowed: int, taken: dict[Account, int] | None
) -> tuple[Option, Grade, int] | None:
    """The flavor chosen, its grade and where the next scan starts; None if all are refused.

    `taken` is what earlier pod sets of this workload were given.
    """
    options: Sequence[Option] = step.options
    if start or allowed != -1:
        options = [option for option in options if option.index >= start and option.flavor.bit & allowed]
    # Where any fit beats any preemption, look for one before paying for a victim search.
    return (queue.any_fit_wins and _best(workload, queue, options, taken, _grade_if_fits)) or _best(
        workload, queue, options, taken, grade_flavor
    )


def _best(
    workload: Workload, queue: ClusterQueue, options: Sequence[Option], taken: dict[Account, int] | None, grader: Grader
) -> tuple[Option, Grade, int] | None:
    best, best_merit = None, 0
    for option in options:
        graded = grader(workload, queue, on_top_of(option.charges, taken) if taken else option.charges)
        if graded is None:
            continue
        grade, level = graded[0], graded[1]
        if (grade == FITS or (grade > WAITS and queue.stops_to_preempt)) and (queue.stops_to_borrow or not level):
            return option, graded, option.resume
        merit = _merit(queue, grade, level)
        if best is None or merit > best_merit:
            best, best_merit = (option, graded, 0), merit
    return best


def on_top_of(charges: Charges, taken: dict[Account, int]) -> Charges:
    return tuple([(account, amount + taken.get(account, 0)) for account, amount in charges])


def _merit(queue: ClusterQueue, grade: int, level: int) -> int:
    if grade == WAITS:
        return -level
    return _FAR + grade - level * 8 if queue.level_before_grade else grade * _FAR - level


def _grade_if_fits(workload: Workload, queue: ClusterQueue, charges: Charges) -> Grade | None:
    level = 0
    for account, amount in charges:
        if amount and not account.has_room(amount):
            return None
        if account.used + amount > account.total and (borrowed := account.borrow_level(amount)) > level:
            level = borrowed
    return _FITS_AT[level]


def grade_flavor(workload: Workload, queue: ClusterQueue, charges: Charges) -> Grade | None:
    """None where the flavor is refused."""
    short = [(account, amount) for account, amount in charges if amount and not account.has_room(amount)]
    for account, amount in short:
        if is_refused(queue, account, amount):
            return None
    worst, worst_level, highest, victims = FITS, 0, 0, None
    for account, amount in charges:
        if (account, amount) not in short:
            grade, level = FITS, account.borrow_level(amount)
        elif victims := find_victims(workload, queue, ((account, amount),), (account.pair,)):
            grade = PREEMPTS if any(victim.queue is queue for victim in victims) else RECLAIMS
            level = _level_without(victims, account, amount)
        else:
            grade, level = WAITS, account.borrow_level(amount)
        if _merit(queue, grade, level) < _merit(queue, worst, worst_level):
            worst, worst_level = grade, level
        if level > highest:
            highest = level
    return Grade(worst, worst_level, highest, tuple([account.pair for account, _ in short]), victims)


def is_refused(queue: ClusterQueue, account: Account, amount: int) -> bool:
    """Whether Kueue would not even look for victims for an amount that does not fit."""
    if amount > account.ceiling:
        return True
    if amount <= account.nominal or queue.may_preempt_to_borrow:
        return False
    lender = account.lender(amount)
    return lender is None or lender.parent is None


def is_out_of_reach(queue: ClusterQueue, priority: int, account: Account, amount: int) -> bool:
    """For an amount that does not fit: whether its flavor is surely lost, until quota is released on the pair."""
    # Kueue's real search leaves out `pods`, so it may find victims that cannot help.
    return (beyond_victims(queue, priority, account, amount) and account.pair.resource != "pods") or is_refused(
        queue, account, amount
    )


def is_lost(queue: ClusterQueue, priority: int, account: Account, amount: int) -> bool:
    """Whether the amount neither fits nor is within reach. What holds of one amount holds of any larger."""
    return amount > 0 and not account.has_room(amount) and is_out_of_reach(queue, priority, account, amount)


def _level_without(victims: list[Admission], account: Account, amount: int) -> int:
    freed = tuple([each for victim in victims for each in victim.grant.charges if each[0].pair is account.pair])
    refund(freed)
    level = account.borrow_level(amount)
    charge(freed)
    return level
