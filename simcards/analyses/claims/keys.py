"""The keys of a claim's entry, and the checking of single values."""

from collections.abc import Sequence

from simcards.analyses.claims.toml_files import Entry
from simcards.stats.estimates import Limits
from simcards.support.errors import InputError, brief
from simcards.support.parsing import named, whole_number

MAX_GAMES = 10**15

SETUP_KEYS = ("game", "players", "rules", "unit", "hands", "where")
KIND_KEYS = {
    "hero": ("hero", "field", "baseline", "ally", "seat", "measure"),
    "always": ("always", "bots"),
    "mean": ("mean", "bots", "range"),
}
KEYS_OF_ANY_KIND = tuple(dict.fromkeys(key for keys in KIND_KEYS.values() for key in keys))
AVERAGE_KEYS = ("expect", "margin", "above", "below", "between", "versus", "placebo", "scale", "absolute")
TRIAL_KEYS = ("text", "what", "budget", "sample", "aside", "vary", "across")
PART_KEYS = (*SETUP_KEYS, *KEYS_OF_ANY_KIND, *AVERAGE_KEYS, *TRIAL_KEYS)
CLAIM_KEYS = ("id", "source", "opinion", "part", *PART_KEYS)


def with_known_keys(entry: Entry, keys: Sequence[str]) -> Entry:
    """The entry with each key in our spelling."""
    found: Entry = {}
    for given, value in entry.items():
        key = named("key", given, keys)
        if key in found:
            raise InputError(f"the key `{key}` is given twice.")
        found[key] = value
    return found


def as_entry(key: str, value: object) -> Entry:
    if not isinstance(value, dict):
        raise InputError(f"`{key}` must be a table, like {key} = {{ players = 3 }}; it is {brief(value)}.")
    return value


def entry_at(entry: Entry, key: str) -> Entry:
    return as_entry(key, entry.get(key, {}))


def text_at(entry: Entry, key: str, default: str = "") -> str:
    value = entry.get(key, default)
    if not isinstance(value, str):
        raise InputError(f"`{key}` must be text, not {brief(value)}.")
    return value


def truth_at(entry: Entry, key: str) -> bool:
    value = entry.get(key, False)
    if not isinstance(value, bool):
        raise InputError(f"`{key}` must be true or false, not {brief(value)}.")
    return value


def count_at(entry: Entry, key: str) -> int | None:
    return whole_number(f"`{key}`", entry[key], 1, MAX_GAMES) if key in entry else None


def as_number(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"`{key}` must be a number, not {brief(value)}.")
    return float(value)


def limits_at(entry: Entry, key: str) -> Limits:
    value = entry[key]
    if isinstance(value, list) and len(value) == 2:
        low, high = (as_number(key, end) for end in value)
        if low < high:
            return low, high
    raise InputError(f"`{key}` must be [low, high] with low under high, not {brief(value)}.")
