"""`advise`: what should I play here?"""

from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from simcards.commands.request import Number, Plugins, plugins_of
from simcards.commands.result import Result, frame
from simcards.experiments.advice import Advice, find_advice
from simcards.formats import records
from simcards.formats.positions import History
from simcards.present import advice as show
from simcards.run.callables import Spec
from simcards.run.catalog import blaming
from simcards.run.setup import MAX_NUMBER
from simcards.support.errors import InputError
from simcards.support.json_types import JsonObject
from simcards.support.parsing import whole_number

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class AdviseResult(Result):
    _advice: Advice

    @property
    def seat(self) -> int:
        return self._advice.seat

    @property
    def move(self) -> str:
        return self._advice.move

    @property
    def values(self) -> "pl.DataFrame":
        """Every legal move, best first."""
        return frame(map(show.value_json, self._advice.values))

    @property
    def within_noise(self) -> bool:
        """Whether the top moves are too close to tell apart."""
        return self._advice.within_noise

    def to_dict(self) -> JsonObject:
        return show.as_json(self._advice)

    def __str__(self) -> str:
        return show.as_text(self._advice)


def _only_record(source: records.Records) -> records.Record:
    (_, first), *more = islice(records.read_records(source), 2)
    record = records.as_record(first)
    if more or record.get("deals") is not None:
        raise InputError("advise reads one unfinished deal. For a match, give that deal with the `totals` so far.")
    return record


def advise(
    source: records.Records,
    *,
    bot: Spec = "expert",
    seat: Number | None = None,
    seed: Number = 0,
    plugins: Plugins = None,
    plugin: Plugins = None,
) -> AdviseResult:
    """The best move, and each move's value, in a deal's record that stops where a seat must move."""
    files, record = plugins_of({"plugins": plugins, "plugin": plugin}), _only_record(source)
    in_match = any(record.get(key) is not None for key in ("totals", "open", "fields"))
    setup = records.setup_of(record, "match" if in_match else "deal", files).with_bots([bot])
    setup = replace(setup, seed=whole_number("--seed", seed, 0, MAX_NUMBER))
    with blaming(files):
        history = History(setup.new_game(), record, record.get("seat") if seat is None else seat)
        if setup.seated[0].cheats and not history.hides_nothing:
            raise InputError("peek cheats by seeing every hand, so the record must give them all.")
        return AdviseResult(find_advice(setup, history))
