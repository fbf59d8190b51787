"""Claims that are given in Python, as the entries that a file would give."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real

from simcards.formats.claims.reading import entries_in
from simcards.formats.toml_files import MAX_DEPTH, Entry
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name

Dictionary = Mapping[str, object]


def _as_entry(given: Mapping[object, object] | Dictionary, depth: int = 0) -> Entry:
    """A key whose value is None is left out."""
    return {str(key): _as_value(str(key), value, depth + 1) for key, value in given.items() if value is not None}


def _as_value(key: str, value: object, depth: int) -> object:
    if depth > MAX_DEPTH:
        raise InputError(f"{brief(key)} nests more than {MAX_DEPTH} deep.")
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Mapping):
        return _as_entry(value, depth)
    if isinstance(value, list | tuple):
        return [_as_value(key, item, depth + 1) for item in value]
    raise InputError(f"{brief(key)} must be text, a number, a truth, a list or a dictionary, not {brief(value)}.")


def entries_of(dictionaries: Sequence[Dictionary]) -> list[Entry]:
    """Each dictionary is one claim, or else all that a file holds. A claim with no id is named by its place."""
    entries: list[Entry] = []
    for entry in map(_as_entry, dictionaries):
        entries += entries_in(entry, "the dictionary") if "claim" in map(plain_name, entry) else [entry]
    return [
        entry if "id" in map(plain_name, entry) else {"id": f"claim-{place}"} | entry
        for place, entry in enumerate(entries, 1)
    ]
