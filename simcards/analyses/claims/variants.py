"""How one entry overrides another: a part its claim, a choice in `vary` its part, and `versus` the first term."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from simcards.analyses.claims.keys import PART_KEYS, as_entry, entry_at, with_known_keys
from simcards.analyses.claims.toml_files import Entry
from simcards.catalog import registry
from simcards.catalog.registry import PluginFile
from simcards.model.game import Game, options_of
from simcards.model.options import show
from simcards.support.errors import InputError
from simcards.support.parsing import plain_name

MAX_VARIED, MAX_PARTS = 200, 2000  # parts from one `vary`, and in one claim

Plugins = tuple[PluginFile, ...]
_OF_ONE_GAME = ("rules", "players", "hands")


class Statement(NamedTuple):
    """One combination of a part's `vary`."""

    section: str  # the part's own name
    name: str
    entry: Entry  # with all that it takes from the claim


def _game_of(entry: Entry, plugins: Plugins) -> type[Game] | None:
    names = [value for key, value in entry.items() if plain_name(key) == "game"]
    return registry.definition(names[0], plugins).game if names else None


def overridden(entry: Entry, changes: Entry, keys: Sequence[str], plugins: Plugins) -> Entry:
    """`changes` may name `keys`, or options of the game. Another game starts from its own defaults."""
    old_game = _game_of(entry, plugins)
    game = _game_of(changes, plugins) or old_game
    changed = {key: value for key, value in entry.items() if game is old_game or key not in _OF_ONE_GAME}
    options = list(options_of(game)) if game else []
    bare = {key.removeprefix("rules."): value for key, value in changes.items()}
    if len(bare) < len(changes):
        raise InputError("an option is given twice.")
    for key, value in with_known_keys(bare, [*keys, *options]).items():
        if key == "rules":
            changed["rules"] = _with_rules(changed, as_entry(key, value))
        elif key in keys:
            changed[key] = value
        else:
            changed["rules"] = _with_rules(changed, {key: value})
    return changed


def _with_rules(entry: Entry, rules: Entry) -> Entry:
    replaced = set(map(plain_name, rules))
    return {key: value for key, value in entry_at(entry, "rules").items() if plain_name(key) not in replaced} | rules


def label_of(changes: Entry) -> str:
    """As KEY=VALUE,KEY=VALUE."""
    flat: Entry = {}
    for key, value in changes.items():
        flat |= value if isinstance(value, dict) else {key: value}
    return ",".join(f"{key}={_shown(value)}" for key, value in flat.items())


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "+".join(map(str, value))
    return show(value) if isinstance(value, int | str) else str(value)


def _lists_to_vary(entry: Entry) -> dict[str, list[object]]:
    """Those under `rules` and `versus` come last, with dotted keys."""
    plain: Entry = {}
    nested: Entry = {}
    for key, value in entry_at(entry, "vary").items():
        if plain_name(key) in ("rules", "versus") and isinstance(value, dict):
            nested |= {f"{plain_name(key)}.{inner}": values for inner, values in value.items()}
        else:
            plain[key] = value
    lists = {}
    for key, values in (plain | nested).items():
        if not isinstance(values, list) or not values:
            raise InputError('`vary` takes lists of values, like vary = { ace = ["chain", "once"] }.')
        lists[key] = values
    if math.prod(map(len, lists.values())) > MAX_VARIED:
        raise InputError(f"`vary` makes more than {MAX_VARIED} parts.")
    return lists


def _varied(name: str, entry: Entry, plugins: Plugins) -> list[Statement]:
    lists, parts = _lists_to_vary(entry), []
    for values in product(*lists.values()):
        changes = dict(zip(lists, values, strict=True))
        own = {key: value for key, value in changes.items() if not key.startswith("versus.")}
        against = {key.removeprefix("versus."): value for key, value in changes.items() if key not in own}
        part = overridden(entry, own, PART_KEYS, plugins)
        if against:
            part["versus"] = entry_at(part, "versus") | against
        label = label_of(changes).replace("rules.", "")
        parts.append(Statement(name, ",".join(filter(None, (name, label))), part))
    return parts


def statements_of(claim: Entry, plugins: Plugins) -> list[Statement]:
    shared = {key: value for key, value in claim.items() if key in PART_KEYS}
    written = claim.get("part", [])
    if not isinstance(written, list):
        raise InputError("write each part under [[claim.part]].")
    parts = []
    for item in written:
        changes = dict(as_entry("part", item))
        name = changes.pop(next((key for key in changes if plain_name(key) == "name"), "name"), None)
        if not isinstance(name, str):
            raise InputError("each part needs a `name`.")
        parts += _varied(name, overridden(shared, changes, PART_KEYS, plugins), plugins)
        if len(parts) > MAX_PARTS:
            raise InputError(f"it has more than {MAX_PARTS:,} parts.")
    return parts or _varied("", shared, plugins)
