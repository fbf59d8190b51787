"""Checks that a recorded game is legal, and scores it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from simcards.catalog.plugins import PluginFile, blaming
from simcards.catalog.referee import Deal, Referee, RuleBrokenError
from simcards.catalog.repeating import memo_for
from simcards.catalog.setup import SCHEMA, Setup, make_setup
from simcards.model.narration import narrator_of
from simcards.model.roles import pack_of
from simcards.model.steps import dealer_to_come
from simcards.present import text
from simcards.present.blocks import Block
from simcards.present.result import Frame, Result, frame
from simcards.records import reading
from simcards.records.reading import Record
from simcards.stepping.compiled_referee import refereed
from simcards.support.errors import InputError

COLUMNS = ("record", "game", "unit", "legal", "error", "scores", "winners")


Ruling = dict[str, Any]  # the verdict on one record, as JSON. An illegal record has an `error`, and no scores.


def _dealer(referee: Referee, given: int | None) -> int:
    if not referee.game.in_match:
        return given or 0
    if referee.match_ended:
        raise RuleBrokenError("the match is already over")
    due = dealer_to_come(referee.game)
    if given not in (None, due):
        raise RuleBrokenError(f"seat {due} is the dealer, not seat {given}")
    return due


def _whole_deal(referee: Referee, written: reading.Written) -> Deal:
    game, dealer = referee.game, _dealer(referee, written.dealer)
    sizes = referee.hand_sizes(dealer)
    hands = [reading.whole_hand(seat, hand, sizes[seat]) for seat, hand in enumerate(written.hands)]
    undealt = game.cards & ~sum(hands)
    if written.undealt not in (None, undealt):
        raise InputError(f"`undealt` must be the rest of the pack: {' '.join(pack_of(type(game)).names(undealt))}.")
    return Deal(dealer, hands, undealt, written.moves)


def _checked_deal(referee: Referee, entry: object, may_stop: bool) -> tuple[Deal, list[int]]:
    game, record = referee.game, reading.as_record(entry) if may_stop else reading.as_record(entry, "moves")
    written = reading.written_deal(game, record)
    claimed = reading.numbers_in(record, "scores", game.players)  # a malformed record is refused before it is judged
    deal = _whole_deal(referee, written)
    if may_stop:
        referee.follow(deal)
        scores = referee.finish() if game.over else []
    else:
        scores = referee.play_through(deal)
    for seat, (said, score) in enumerate(zip(claimed or (), scores, strict=False)):
        if said != score:
            why = narrator_of(game).score(seat)
            raise RuleBrokenError(f"the score of seat {seat} is {score}, not {said}" + (f": {why}" if why else ""))
    return deal, scores


def checked_deals(referee: Referee, record: Record, *, may_stop: bool = False) -> Iterator[tuple[Deal, list[int]]]:
    """Yields each deal of a record with its scores, once the referee has followed it.

    If the record `may_stop` anywhere, its last deal may be unfinished, and then has no scores.
    """
    if not referee.game.in_match:
        yield _checked_deal(referee, record, may_stop)
        return
    entries = reading.as_list("deals", record["deals"])
    for place, entry in enumerate(entries, 1):
        try:
            yield _checked_deal(referee, entry, may_stop and place == len(entries))
        except (RuleBrokenError, InputError) as error:
            raise type(error)(f"deal {place} of the match: {error}") from None
    if referee.match_ended:
        _check_outcome(referee, record)


def _check_outcome(referee: Referee, record: Record) -> None:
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


def _judged(record: Record, referee: Referee) -> Ruling:
    game, scores = referee.game, [scores for _, scores in checked_deals(referee, record)]
    if not game.in_match:
        return {"legal": True, "scores": scores[0]}
    if not referee.match_ended:
        raise RuleBrokenError(
            f"the match is unfinished after {text.games(game.deals, 'deal')}, with totals {game.totals}"
        )
    return {"legal": True, "totals": game.totals, "winners": referee.winners, "scores": game.totals}


def setup_of_record(record: Record, plugins: tuple[PluginFile, ...]) -> Setup:
    return reading.setup_of(record, "deal" if record.get("deals") is None else "match", plugins, make=_shared_setup)


def _rule_on(record: Record, plugins: tuple[PluginFile, ...]) -> Ruling:
    setup = setup_of_record(record, plugins)

    def in_python() -> Ruling:
        referee = Referee(setup.new_game())
        referee.game.watching = False
        try:
            with blaming():
                return _judged(record, referee)
        except RuleBrokenError as error:
            return {"legal": False, "error": str(error)}

    about = {"schema": SCHEMA, "game": setup.game, "players": setup.players, "rules": dict(setup.rules)}
    return {**about, "unit": setup.unit, **refereed(setup, partial(_judged, record), in_python)}


def rulings(source: reading.Records, plugins: tuple[PluginFile, ...]) -> Iterator[Ruling]:
    """Yields a ruling for each record, as it is read. A malformed record raises an error."""
    for number, (line, record) in enumerate(reading.read_records(source), 1):
        try:
            yield {"record": number} | _rule_on(reading.as_record(record), plugins)
        except InputError as error:
            place = f"record {number} (line {line})" if line else f"record {number}"
            raise InputError(f"{place}: {error}") from None


def _in_words(ruling: Ruling) -> str:
    subject = f"record {ruling['record']} ({ruling['game']} {ruling['unit']})"
    if not ruling["legal"]:
        return f"{subject} breaks a rule: {ruling['error']}."
    keys = ("totals", "winners") if "totals" in ruling else ("scores",)
    figures = (f"{key} {', '.join(map(str, ruling[key])) or 'none'}" for key in keys)
    return f"{subject} is legal: {'; '.join(figures)}."


class CheckResult(Result):
    _rulings: list[Ruling]

    @property
    def legal(self) -> bool:
        """Whether every record is legal."""
        return all(ruling["legal"] for ruling in self._rulings)

    @property
    def records(self) -> Frame:
        return frame({key: found.get(key) for key in COLUMNS} for found in self.to_dict())

    def to_dict(self) -> list[Ruling]:
        return self._rulings

    def _blocks(self) -> list[Block]:
        return ["\n".join(map(_in_words, self._rulings))]
