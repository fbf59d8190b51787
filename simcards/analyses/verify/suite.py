"""Which checks are made, and on which set-ups."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from simcards.analyses.counts import DEALS_IN_A_MATCH
from simcards.analyses.verify import agreement, beliefs, worlds
from simcards.catalog.registry import blaming
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.learning import library
from simcards.learning.resources import subject_of
from simcards.learning.weights import untrained_policy
from simcards.model.game import options_of
from simcards.model.options import Option, Value
from simcards.runner.runner import kernel_for
from simcards.scheduler.matches import has_matches
from simcards.support.errors import InputError


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[Setup, range], None]
    on_matches: bool = False  # as well as on single deals


CHECKS = (
    Check("it ends", agreement.ends, on_matches=True),
    Check("its moves are legal", agreement.rules_agree, on_matches=True),
    Check("its bots play as written", agreement.bots_agree, on_matches=True),
    Check("it is reproducible", agreement.reproducible, on_matches=True),
    Check("its sampled worlds fit", worlds.worlds_fit),
    Check("its bots do not peek", worlds.no_peeking),
    Check("its searches judge rightly", beliefs.beliefs_hold),
)


@dataclass(frozen=True)
class Failure:
    setup: Setup
    cause: str


@dataclass(frozen=True)
class Outcome:
    check: str
    setups: int  # how many it was to be made on
    failure: Failure | None  # the first


@dataclass(frozen=True)
class Verification:
    setup: Setup
    numbers: range
    outcomes: tuple[Outcome, ...]
    played_matches: bool

    @property
    def passed(self) -> bool:
        return not any(outcome.failure for outcome in self.outcomes)


def _choices(option: Option) -> tuple[Value, ...]:
    return (True, False) if isinstance(option.default, bool) else option.choices


def _variants(setup: Setup, vary_players: bool) -> list[Setup]:
    """The set-up as asked, and with each other number of players and choice of option that the user left open."""
    game, found = setup.definition.game, [setup]
    if vary_players:
        found += [replace(setup, players=number, bots=("random",) * number) for number in game.player_counts]
    for name, option in options_of(game).items():
        if name not in setup.changed_rules:
            found += [setup.with_rules({name: value}) for value in _choices(option)]
    return list(dict.fromkeys(found))


def _outcome(check: Check, setups: list[Setup], numbers: range) -> Outcome:
    for setup in setups:
        try:
            with blaming(setup.plugins):
                check.run(setup, agreement.part_of(numbers, DEALS_IN_A_MATCH) if setup.in_match else numbers)
        except InputError as error:
            return Outcome(check.name, len(setups), Failure(setup, str(error)))
    return Outcome(check.name, len(setups), None)


def _worth_matches(setup: Setup) -> bool:
    try:
        return has_matches(setup)
    except InputError:  # a fault of the deals, which the checks will report
        return setup.suits("match")


def _untrained_policy(setup: Setup) -> library.Shelf:
    """Lets `learned` and `expert` be checked in one set-up. Random weights need no training, and heed every feature."""
    subject = subject_of(setup)
    try:
        return {(subject, LEARNED): untrained_policy(subject)}
    except InputError:  # a fault of the deals, which the checks will report
        return {}


def verify_game(setup: Setup, numbers: range, vary_players: bool) -> Verification:
    for lanes in (True, False):  # what does not even compile is bad input, not a finding
        kernel_for(replace(setup, lanes=lanes))
    variants = _variants(setup, vary_players)
    deals = [replace(variant, unit="deal") for variant in variants if variant.suits("deal")]
    matches = [replace(variant, unit="match") for variant in variants if _worth_matches(variant)]
    with library.lending(_untrained_policy(deals[0]) if deals else {}):
        outcomes = tuple(_outcome(check, deals + matches if check.on_matches else deals, numbers) for check in CHECKS)
    return Verification(setup, numbers, outcomes, played_matches=bool(matches))
