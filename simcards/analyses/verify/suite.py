"""Says which checks `verify` makes, on which set-ups, and what they found."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from simcards.analyses.counts import DEALS_IN_A_MATCH
from simcards.analyses.verify import agreement, beliefs, worlds
from simcards.catalog.plugins import blaming
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.learning.training import untrained_policy
from simcards.model.game import options_of
from simcards.model.options import Option, Value
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.runner.runner import kernel_for
from simcards.scheduler.pilots import has_matches
from simcards.support.errors import InputError
from simcards.support.json_types import JsonObject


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
            with blaming():
                check.run(setup, agreement.part_of(numbers, DEALS_IN_A_MATCH) if setup.in_match else numbers)
        except InputError as error:
            return Outcome(check.name, len(setups), Failure(setup, str(error)))
    return Outcome(check.name, len(setups), None)


def _worth_matches(setup: Setup) -> bool:
    try:
        return has_matches(setup)
    except InputError:  # a fault of the deals, which the checks will report
        return setup.suits("match")


def _untrained_policy(setup: Setup) -> library.Policies:
    """Lets `learned` and `expert` be checked in one set-up. Random weights need no training, and heed every feature."""
    subject = training_setup(setup)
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
    with library.providing(_untrained_policy(deals[0]) if deals else {}):
        outcomes = tuple(_outcome(check, deals + matches if check.on_matches else deals, numbers) for check in CHECKS)
    return Verification(setup, numbers, outcomes, played_matches=bool(matches))


def _detail(outcome: Outcome) -> str:
    if outcome.failure is None:
        return "1 set-up" if outcome.setups == 1 else f"{outcome.setups} set-ups"
    setup = outcome.failure.setup
    return f"{outcome.failure.cause} [{text.settings({'players': setup.players} | setup.changed_rules)}]"


def checks_json(found: Verification) -> list[JsonObject]:
    return [
        {"name": outcome.check, "passed": not outcome.failure, "detail": _detail(outcome)} for outcome in found.outcomes
    ]


def as_json(found: Verification) -> JsonObject:
    header = found.setup.header(len(found.numbers), found.numbers.start)
    return header | {"passed": found.passed, "checks": checks_json(found)}


def as_blocks(found: Verification) -> list[Block]:
    rows = [["FAILED" if outcome.failure else "ok", outcome.check, _detail(outcome)] for outcome in found.outcomes]
    verdict = "keeps the contract in these trials." if found.passed else "breaks the contract."
    if not found.played_matches:
        verdict += " Only single deals were tried."
    return [f"{found.setup.title} {verdict}", Table(["", "check", ""], rows, left=3)]
