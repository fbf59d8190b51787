"""`games`, `rules` and `bots` list what there is to play."""

from simcards.analyses import listings
from simcards.catalog import registry
from simcards.commands.request import Plugins, plugins_of


def games(*, plugins: Plugins = None, plugin: Plugins = None) -> listings.Listing:
    """Lists the games."""
    definitions = registry.definitions(plugins_of({"plugins": plugins, "plugin": plugin}))
    return listings.games([definition.game for definition in definitions.values()])


def rules(game: str, *, plugins: Plugins = None, plugin: Plugins = None) -> listings.Listing:
    """Returns a game's rules as Markdown, with every option and Reading, and the columns of its tables."""
    definition = registry.definition(game, plugins_of({"plugins": plugins, "plugin": plugin}))
    return listings.rules(definition.game)


def bots(game: str | None = None, *, plugins: Plugins = None, plugin: Plugins = None) -> listings.Listing:
    """Lists the bots and habits of one game or of all, with what each does and may see."""
    files = plugins_of({"plugins": plugins, "plugin": plugin})
    definitions = registry.definitions(files).values() if game is None else [registry.definition(game, files)]
    return listings.bots(definitions)
