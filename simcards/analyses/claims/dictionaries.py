"""Claims that are given in Python, as the entries that a file would give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real

from simcards.analyses.claims.across import SPEC_KEYS
from simcards.analyses.claims.reading import entries_in, parse_claims
from simcards.analyses.claims.statements import Claim, Part
from simcards.analyses.claims.toml_files import MAX_DEPTH, Entry
from simcards.catalog.callables import Callables
from simcards.catalog.registry import PluginFile
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name

Dictionary = Mapping[str, object]


def _as_entry(given: Mapping[object, object] | Dictionary, callables: Callables, depth: int = 0) -> Entry:
    """A key whose value is None is left out."""
    return {
        str(key): _as_value(str(key), value, callables, depth + 1) for key, value in given.items() if value is not None
    }


def _as_value(key: str, value: object, callables: Callables, depth: int) -> object:
    if depth > MAX_DEPTH:
        raise InputError(f"{brief(key)} nests more than {MAX_DEPTH} deep.")
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Mapping):
        return _as_entry(value, callables, depth)
    if isinstance(value, list | tuple):
        return [_as_value(key, item, callables, depth + 1) for item in value]
    if callable(value) and plain_name(key) in (*SPEC_KEYS, "across"):
        return callables.spec_of(value)
    raise InputError(f"{brief(key)} must be text, a number, a truth, a list or a dictionary, not {brief(value)}.")


def _entries_of(dictionaries: Sequence[Dictionary], callables: Callables) -> list[Entry]:
    """Each dictionary is one claim, or else all that a file holds. A claim with no id is named by its place."""
    entries: list[Entry] = []
    for entry in (_as_entry(dictionary, callables) for dictionary in dictionaries):
        entries += entries_in(entry, "the dictionary") if "claim" in map(plain_name, entry) else [entry]
    return [
        entry if "id" in map(plain_name, entry) else {"id": f"claim-{place}"} | entry
        for place, entry in enumerate(entries, 1)
    ]


def _with_callables(part: Part, callables: Callables) -> Part:
    terms = (replace(term, setup=replace(term.setup, callables=callables)) for term in part.terms)
    return replace(part, terms=tuple(terms))


def claims_of(dictionaries: Sequence[Dictionary], seed: int, plugins: tuple[PluginFile, ...]) -> list[Claim]:
    callables = Callables()
    return [
        replace(claim, is_dictionary=True, parts=tuple(_with_callables(part, callables) for part in claim.parts))
        for claim in parse_claims(_entries_of(dictionaries, callables), None, seed, plugins)
    ]
