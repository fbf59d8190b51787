"""Takes up the game of a record, finished or not, where it stops."""

import logging
from dataclasses import replace
from itertools import islice

from simcards.analyses.replay.checking import check_scores, dealer_of, whole_deal
from simcards.catalog.referee import Deal, Referee, RuleBrokenError
from simcards.catalog.registry import PluginFile, blaming
from simcards.catalog.setup import MAX_NUMBER, Setup
from simcards.records import reading
from simcards.records.reading import Record
from simcards.stepping.in_hand import GameInHand
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

log = logging.getLogger("simcards")


def only_record(source: reading.Records) -> Record:
    (_, first), *more = islice(reading.read_records(source), 2)
    if more:
        raise InputError("there is more than one record here, and only one game can be taken up.")
    return reading.as_record(first)


def _checked_deal(referee: Referee, entry: object, *, is_last: bool) -> Deal:
    record = reading.as_record(entry)
    written = reading.written_deal(referee.game, record)
    deal = whole_deal(referee, written, dealer_of(referee, written))
    if record.get("talk") and not record.get("remarks"):
        log.warning("The record has `talk` but no `remarks`, so its talk is left out.")
    referee.start(deal)
    for move in deal.moves:
        referee.play(move)
    if referee.game.over or not is_last:
        check_scores(referee, record, referee.finish())
    return deal


def _checked_deals(setup: Setup, record: Record) -> list[Deal]:
    entries = reading.as_list("deals", record["deals"]) if setup.in_match else [record]
    referee, deals = Referee(setup.new_game()), list[Deal]()
    for place, entry in enumerate(entries, 1):
        try:
            with blaming(setup.plugins):
                deals.append(_checked_deal(referee, entry, is_last=place == len(entries)))
        except (RuleBrokenError, InputError) as error:
            where = f"deal {place} of the match: " if setup.in_match else ""
            raise InputError(f"{where}{str(error).rstrip('.')}.") from None
    return deals


def taken_up(record: Record, plugins: tuple[PluginFile, ...], seed: object = 0, start: object = 0) -> GameInHand:
    """Later chance moves and deals follow the record's own seed and number, or these if it has none."""
    setup = reading.setup_of(record, "deal" if record.get("deals") is None else "match", plugins)
    seed, start = (
        given if record.get(key) is None else record[key] for key, given in (("seed", seed), (setup.unit, start))
    )
    setup = replace(setup, seed=whole_number("`seed`", seed, 0, MAX_NUMBER))
    game = GameInHand(setup, whole_number(f"`{setup.unit}`", start, 0, MAX_NUMBER), _checked_deals(setup, record))
    game.follow_script()
    return game
