"""`check`: is this recorded game legal, and what does it score?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from simcards.analyses.replay.checking import Ruling, as_json, as_text, rulings
from simcards.commands.request import Plugins, plugins_of
from simcards.present.blocks import Block
from simcards.present.result import Result, frame
from simcards.records.reading import Records
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

COLUMNS = ("record", "game", "unit", "legal", "error", "scores", "winners")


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
        return [as_json(ruling) for ruling in self._rulings]

    def _blocks(self) -> list[Block]:
        return ["\n".join(map(as_text, self._rulings))]


def check_each(source: Records, plugins: Plugins) -> Iterator[CheckResult]:
    """Yields a result for each record as it is read, so that the command line can check any number of them."""
    for ruling in rulings(source, plugins_of({"plugins": plugins})):
        yield CheckResult([ruling])


def check(source: Records, *, plugins: Plugins = None, plugin: Plugins = None) -> CheckResult:
    """Checks the records in a file, or a record, or a list of them, against the rules."""
    return CheckResult(list(rulings(source, plugins_of({"plugins": plugins, "plugin": plugin}))))
