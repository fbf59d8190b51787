"""`games`, `rules` and `bots`: what is there?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from simcards.analyses import listings
from simcards.catalog import registry
from simcards.commands.request import Plugins, plugins_of
from simcards.commands.result import Result, frame
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class ListingResult(Result):
    _listing: listings.Listing

    @property
    def table(self) -> "pl.DataFrame":
        """The games, the options, or the bots and habits."""
        return frame(self._listing.rows)

    def to_dict(self) -> JsonObject | list[JsonObject]:
        return self._listing.data

    def __str__(self) -> str:
        return self._listing.text


def games(*, plugins: Plugins = None, plugin: Plugins = None) -> ListingResult:
    """The games that there are."""
    definitions = registry.definitions(plugins_of({"plugins": plugins, "plugin": plugin}))
    return ListingResult(listings.games([definition.game for definition in definitions.values()]))


def rules(game: str, *, plugins: Plugins = None, plugin: Plugins = None) -> ListingResult:
    """A game's rules, with every option and Reading, and the columns of its tables. The text is Markdown."""
    definition = registry.definition(game, plugins_of({"plugins": plugins, "plugin": plugin}))
    return ListingResult(listings.rules(definition.game))


def bots(game: str | None = None, *, plugins: Plugins = None, plugin: Plugins = None) -> ListingResult:
    """The bots and habits of one game or of all, with what each does and may see."""
    files = plugins_of({"plugins": plugins, "plugin": plugin})
    definitions = list(registry.definitions(files).values()) if game is None else [registry.definition(game, files)]
    return ListingResult(listings.bots(definitions))
