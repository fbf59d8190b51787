"""Traces a position in one way after another until one holds, and otherwise picks the error to report."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from simcards.catalog.referee import Deal, RuleBrokenError
from simcards.model.decisions import Seat
from simcards.model.game import decision_named
from simcards.records.solver.clues import Clues
from simcards.records.solver.sightings import Choices
from simcards.records.solver.tracing import SightingError, Tracer
from simcards.support.errors import InputError

WAYS = 40  # of sharing out the seen cards among the moves, that are tried
IF_IT_IS_RIGHT = "Check the order of `seen`. If it is right, name some of the cards given as `?`, or give another hand"
WHAT_TO_WRITE = "If a rule showed or handed over unseen cards, give the hand as dealt and list them in `seen`, in order"


def _looks_dealt(clues: Clues, seat: Seat) -> bool:
    """Whether a hand has a card that its seat has parted with, or else nothing shows that it has parted with any."""
    kind, parted_with = type(clues.start), 0
    for move in clues.moves:
        decision = decision_named(kind, move.decision)
        if move.seat == seat and not (decision.words or decision.chance):
            parted_with |= move.bit & clues.start.cards
    return bool(clues.hands[seat] & parted_with or not parted_with)


class Failure(NamedTuple):
    tracer: Tracer
    error: RuleBrokenError | InputError


def _most_telling(failures: list[Failure]) -> RuleBrokenError | InputError:
    """A fault in `seen`, if all the moves held. Otherwise the one furthest on, in the likeliest reading."""
    in_seen = [failure for failure in failures if isinstance(failure.error, SightingError)]
    likeliest = [failure for failure in failures if failure.tracer.dealt == failures[0].tracer.dealt]
    tracer, error = max(in_seen or likeliest, key=lambda failure: failure.tracer.trail.referee.made)
    if not tracer.turns_on_unseen_cards():
        return error
    if isinstance(error, SightingError) and tracer.left_unseen:
        name = tracer.clues.name(tracer.left_unseen[0])
        return InputError(f"found no deal in which the asker sees {name} where `seen` has it. {IF_IT_IS_RIGHT}.")
    if isinstance(error, RuleBrokenError):
        return RuleBrokenError(f"{error}. {WHAT_TO_WRITE}")
    return InputError(f"{error} {WHAT_TO_WRITE}.")


def _tracers(clues: Clues, readings: list[tuple[Seat, ...]]) -> Iterator[Tracer]:
    """One for each reading of which hands are as dealt, and then slower ones that look for sightings."""
    for as_dealt in readings:
        yield Tracer(clues, as_dealt)
    if clues.asker is None:
        return
    for as_dealt, newest_first in product(readings, (False, True)):
        choices = Choices(newest_first)
        for _ in range(WAYS):
            yield Tracer(clues, as_dealt, choices)
            if not choices.take_another_way():
                break


def traced_deals(clues: Clues) -> Iterator[Deal]:
    """A hand of the size that is dealt could be as dealt or as it is now, so both are tried, the likelier first."""
    full = tuple(seat for seat, hand in clues.hands.items() if hand.bit_count() == clues.sizes[seat])
    likeliest = tuple(seat for seat in full if _looks_dealt(clues, seat))
    failures = []
    for tracer in _tracers(clues, list(dict.fromkeys((likeliest, full, ())))):
        try:
            tracer.trace()
        except (RuleBrokenError, InputError) as error:
            failures.append(Failure(tracer, error))
        else:
            return tracer.deals()
    raise _most_telling(failures)
