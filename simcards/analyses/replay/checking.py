"""Checks that a recorded game is legal, and scores it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from simcards.catalog.plugins import PluginFile, blaming
from simcards.catalog.referee import Deal, Referee, RuleBrokenError
from simcards.catalog.repeating import memo_for
from simcards.catalog.setup import SCHEMA, Setup, make_setup
from simcards.model.narration import narrator_of
from simcards.model.roles import pack_of
from simcards.model.steps import dealer_to_come
from simcards.present.blocks import Block
from simcards.present.result import Result, frame
from simcards.records import reading
from simcards.records.reading import Record
from simcards.stepping.compiled_referee import refereed
from simcards.support.errors import InputError
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl


COLUMNS = ("record", "game", "unit", "legal", "error", "scores", "winners")


@dataclass(frozen=True)
class Ruling:
    """The verdict on one record. An illegal record has an `error`, and no scores."""

    record: int  # counted from 1
    setup: Setup
    error: str | None = None
    scores: list[int] | None = None  # of a match, the totals
    winners: list[int] | None = None  # of a match

    def to_dict(self) -> JsonObject:
        setup = self.setup
        found: JsonObject = {
            "record": self.record,
            "schema": SCHEMA,
            "game": setup.game,
            "players": setup.players,
            "rules": dict(setup.rules),
            "unit": setup.unit,
            "legal": self.error is None,
        }
        if self.error is not None:
            return found | {"error": self.error}
        if setup.in_match:
            found |= {"totals": self.scores, "winners": self.winners}
        return found | {"scores": self.scores}

    def __str__(self) -> str:
        subject = f"record {self.record} ({self.setup.game} {self.setup.unit})"
        if self.error is not None:
            return f"{subject} breaks a rule: {self.error}."
        if self.setup.in_match:
            return f"{subject} is legal: totals {_listed(self.scores)}; winners {_listed(self.winners) or 'none'}."
        return f"{subject} is legal: scores {_listed(self.scores)}."


def whole_deal(referee: Referee, written: reading.Written, dealer: int) -> Deal:
    game = referee.game
    sizes = referee.hand_sizes(dealer)
    hands = [reading.whole_hand(seat, hand, sizes[seat]) for seat, hand in enumerate(written.hands)]
    undealt = game.cards & ~sum(hands)
    if written.undealt not in (None, undealt):
        raise InputError(f"`undealt` must be the rest of the pack: {' '.join(pack_of(type(game)).names(undealt))}.")
    return Deal(dealer, hands, undealt, written.moves)


def dealer_of(referee: Referee, written: reading.Written) -> int:
    game = referee.game
    if not game.in_match:
        return written.dealer or 0
    if referee.match_ended:
        raise RuleBrokenError("the match is already over")
    due = dealer_to_come(game)
    if written.dealer not in (None, due):
        raise RuleBrokenError(f"seat {due} is the dealer, not seat {written.dealer}")
    return due


def check_scores(referee: Referee, record: Record, scores: list[int]) -> None:
    """Compares the scores with those that the record claims, if any."""
    claimed = reading.numbers_in(record, "scores", len(scores))
    for seat, (said, score) in enumerate(zip(claimed or scores, scores, strict=True)):
        if said != score:
            why = narrator_of(referee.game).score(seat)
            raise RuleBrokenError(f"the score of seat {seat} is {score}, not {said}" + (f": {why}" if why else ""))


def _play_deal(referee: Referee, entry: object) -> list[int]:
    game, record = referee.game, reading.as_record(entry, "moves")
    written = reading.written_deal(game, record)
    reading.numbers_in(record, "scores", game.players)  # a malformed record is refused before any move is judged
    scores = referee.play_through(whole_deal(referee, written, dealer_of(referee, written)))
    check_scores(referee, record, scores)
    return scores


def _play_match(referee: Referee, record: Record) -> None:
    game = referee.game
    for place, entry in enumerate(reading.as_list("deals", record["deals"]), 1):
        try:
            _play_deal(referee, entry)
        except (RuleBrokenError, InputError) as error:
            raise type(error)(f"deal {place} of the match: {error}") from None
    if not referee.match_ended:
        deals = "1 deal" if game.deals == 1 else f"{game.deals:,} deals"
        raise RuleBrokenError(f"the match is unfinished after {deals}, with totals {game.totals}")
    check_outcome(referee, record)


def check_outcome(referee: Referee, record: Record) -> None:
    """Compares a finished match's totals and winners with those that the record claims, if any."""
    game = referee.game
    totals, winners = reading.numbers_in(record, "totals", game.players), reading.numbers_in(record, "winners")
    if totals not in (None, game.totals):
        raise RuleBrokenError(f"the totals are {game.totals}, not {totals}")
    if winners is not None and sorted(winners) != referee.winners:
        raise RuleBrokenError(f"the winners are {referee.winners}, not {winners}")


def _shared_setup(game: object, plugins: tuple[PluginFile, ...], **asked: Any) -> Setup:
    """Makes one set-up for all the records that are alike."""
    memo = memo_for((game, asked), plugins)
    if not memo:
        memo.append(make_setup(game, plugins=plugins, **asked))
    return memo[0]


def _judged(number: int, record: Record, setup: Setup, referee: Referee) -> Ruling:
    if not setup.in_match:
        return Ruling(number, setup, scores=_play_deal(referee, record))
    _play_match(referee, record)
    return Ruling(number, setup, scores=referee.game.totals, winners=referee.winners)


def setup_of_record(record: Record, plugins: tuple[PluginFile, ...]) -> Setup:
    return reading.setup_of(record, "deal" if record.get("deals") is None else "match", plugins, make=_shared_setup)


def _rule_on(number: int, record: Record, plugins: tuple[PluginFile, ...]) -> Ruling:
    setup = setup_of_record(record, plugins)

    def in_python() -> Ruling:
        referee = Referee(setup.new_game())
        referee.game.watching = False
        try:
            with blaming():
                return _judged(number, record, setup, referee)
        except RuleBrokenError as error:
            return Ruling(number, setup, error=str(error))

    return refereed(setup, partial(_judged, number, record, setup), in_python)


def rulings(source: reading.Records, plugins: tuple[PluginFile, ...]) -> Iterator[Ruling]:
    """Yields a ruling for each record, as it is read. A malformed record raises an error."""
    for number, (line, record) in enumerate(reading.read_records(source), 1):
        try:
            yield _rule_on(number, reading.as_record(record), plugins)
        except InputError as error:
            place = f"record {number} (line {line})" if line else f"record {number}"
            raise InputError(f"{place}: {error}") from None


def _listed(numbers: list[int] | None) -> str:
    return ", ".join(map(str, numbers or []))


@dataclass(frozen=True, repr=False)
class CheckResult(Result):
    _rulings: list[Ruling]

    @property
    def legal(self) -> bool:
        """Whether every record is legal."""
        return all(ruling.error is None for ruling in self._rulings)

    @property
    def records(self) -> "pl.DataFrame":
        return frame({key: found.get(key) for key in COLUMNS} for found in self.to_dict())

    def to_dict(self) -> list[JsonObject]:
        return [ruling.to_dict() for ruling in self._rulings]

    def _blocks(self) -> list[Block]:
        return ["\n".join(map(str, self._rulings))]
