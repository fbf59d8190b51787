"""Says which checks `verify` makes, on which set-ups, and what they found."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from simcards.analyses.counts import DEALS_IN_A_MATCH
from simcards.analyses.verify import agreement, beliefs, worlds
from simcards.catalog.plugins import blaming
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.learning.trainer import untrained_policy
from simcards.model.game import options_of
from simcards.model.options import Option, Value
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.present.result import Frame, Result, frame
from simcards.runner.runner import kernel_for
from simcards.scheduler.pilots import has_matches
from simcards.scheduler.play import play
from simcards.support.errors import InputError
from simcards.support.json_types import JsonObject

Check = Callable[[Setup, range], str | None]  # it may give a remark on what passed

CHECKS_OF_ANY_GAMES: dict[str, Check] = {
    "it ends": agreement.ends,
    "its moves are legal": agreement.rules_agree,
    "its bots play as written": agreement.bots_agree,
    "it is reproducible": agreement.reproducible,
}
CHECKS_OF_DEALS: dict[str, Check] = {
    "its sampled worlds fit": worlds.worlds_fit,
    "its bots do not peek": worlds.no_peeking,
    "its searches judge rightly": beliefs.beliefs_hold,
}


class Outcome(NamedTuple):
    name: str  # of the check
    passed: bool
    detail: str  # the number of set-ups that passed and any remark, or else the first fault


class VerifyResult(Result):
    _setup: Setup
    _numbers: range
    _outcomes: list[Outcome]
    _played_matches: bool

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self._outcomes)

    @property
    def checks(self) -> Frame:
        return frame(map(Outcome._asdict, self._outcomes))

    def to_dict(self) -> JsonObject:
        header = self._setup.header(len(self._numbers), self._numbers.start)
        return header | {"passed": self.passed, "checks": list(map(Outcome._asdict, self._outcomes))}

    def _blocks(self) -> list[Block]:
        """Tabulates the checks. A fault that fails several is spelled out only at the first of them."""
        rows, faults = [], dict[str, str]()
        for name, passed, detail in self._outcomes:
            first = name if passed else faults.setdefault(detail, name)
            rows.append(
                ["ok" if passed else "FAILED", name, detail if first == name else f"the same fault as for “{first}”"]
            )
        verdict = "keeps the contract in these trials." if self.passed else "breaks the contract."
        if not self._played_matches:
            verdict += " Only single deals were tried."
        return [f"{self._setup.title} {verdict}", Table(["", "check", ""], rows, left=3)]


def _choices(option: Option) -> tuple[Value, ...]:
    return (True, False) if isinstance(option.default, bool) else option.choices


def _variants(setup: Setup, vary_players: bool) -> list[Setup]:
    """Lists the set-up as asked, and with each other number of players and choice of option that was left open."""
    game, found = setup.definition.game, [setup]
    if vary_players:
        found += [replace(setup, players=number, bots=("random",) * number) for number in game.player_counts]
    for name, option in options_of(game).items():
        if name not in setup.changed_rules:
            found += [setup.with_rules({name: value}) for value in _choices(option)]
    return list(dict.fromkeys(found))


def _outcome(name: str, check: Check, setups: list[Setup], numbers: range) -> Outcome:
    remark = None
    for setup in setups:
        try:
            with blaming():
                games = agreement.part_of(numbers, DEALS_IN_A_MATCH) if setup.in_match else numbers
                remark = check(setup, games) or remark
        except InputError as error:
            rules = text.settings({"players": setup.players} | setup.changed_rules)
            return Outcome(name, passed=False, detail=f"{error} [{rules}]")
    tried = "1 set-up" if len(setups) == 1 else f"{len(setups)} set-ups"
    return Outcome(name, passed=True, detail=f"{tried}; {remark}" if remark else tried)


def _worth_matches(setup: Setup) -> bool:
    try:
        return has_matches(setup)
    except InputError:  # a fault of the deals, which the checks will report
        return setup.suits("match")


def _untrained_policy(setup: Setup) -> library.Policies:
    """Lets `learned` and `expert` be checked in one set-up. Random weights need no training, and heed every feature."""
    subject = training_setup(setup)
    return {(subject, LEARNED): untrained_policy(subject)}


def _features_work(setup: Setup, numbers: range) -> None:
    with library.providing(_untrained_policy(setup)):
        play(setup.with_bots([LEARNED]), numbers)


def verify_game(setup: Setup, numbers: range, vary_players: bool) -> VerifyResult:
    for lanes in (True, False):  # what does not even compile is bad input, not a finding
        kernel_for(replace(setup, lanes=lanes))
    variants = _variants(setup, vary_players)
    deals = [replace(variant, unit="deal") for variant in variants if variant.suits("deal")]
    matches = [replace(variant, unit="match") for variant in variants if _worth_matches(variant)]
    features = [_outcome("its features work", _features_work, deals[:1], numbers)] if setup.definition.features else []
    policy: library.Policies = {}
    if deals and all(outcome.passed for outcome in features):
        with contextlib.suppress(InputError):  # a fault of the deals, which the checks will report
            policy = _untrained_policy(deals[0])
    with library.providing(policy):
        outcomes = [_outcome(*check, deals + matches, numbers) for check in CHECKS_OF_ANY_GAMES.items()]
        outcomes += [_outcome(*check, deals, numbers) for check in CHECKS_OF_DEALS.items()]
    return VerifyResult(setup, numbers, outcomes + features, bool(matches))
