"""Which claims a list of ids, files and dictionaries asks for."""

import os
from collections.abc import Sequence
from pathlib import Path

from simcards.analyses.claims.dictionaries import Dictionary, claims_of
from simcards.analyses.claims.reading import parse_claims, read_entries
from simcards.analyses.claims.statements import Claim
from simcards.analyses.claims.toml_files import Entry
from simcards.catalog.registry import PluginFile
from simcards.support.errors import InputError, brief, unknown
from simcards.support.parsing import plain_name

BUILT_IN = Path(__file__).with_name("builtin")


def built_in_entries() -> dict[str, Entry]:
    return {str(entry["id"]): entry for path in sorted(BUILT_IN.glob("*.toml")) for entry in read_entries(path)}


def choose_claims(wanted: Sequence[str | Dictionary], seed: int, plugins: tuple[PluginFile, ...]) -> list[Claim]:
    """Those given as dictionaries, and then those that are named. If nothing is wanted, all the built-in ones."""
    names = [one for one in wanted if isinstance(one, str)] if wanted else list(built_in_entries())
    given = claims_of([one for one in wanted if not isinstance(one, str)], seed, plugins)
    return given + _named_claims(names, seed, plugins)


def _named_claims(names: Sequence[str], seed: int, plugins: tuple[PluginFile, ...]) -> list[Claim]:
    """Ids choose among the claims of the files, or else among the built-in ones. If no id is that of a file's claim,
    the files give all of theirs."""
    built_in = built_in_entries()
    files = [name for name in dict.fromkeys(names) if name not in built_in and _is_file(name)]
    ids = [name.partition("/")[0] for name in names if name not in files]
    in_files = [claim for file in files for claim in parse_claims(read_entries(file), file, seed, plugins)]
    own: dict[tuple[str | None, str], Claim] = {}
    ours: dict[str, Entry] = {}
    for name in ids:
        if claim := _claim_called(name, in_files, is_built_in=name in built_in):
            own[claim.file, claim.id] = claim
        elif plain_name(name) in built_in:
            ours[plain_name(name)] = built_in[plain_name(name)]
        else:
            raise unknown("claim", name, [*(claim.id for claim in in_files), *built_in])
    return (list(own.values()) or in_files) + parse_claims(list(ours.values()), None, seed, plugins)


def _is_file(name: str) -> bool:
    return name == "-" or name.lower().endswith(".toml") or os.path.isfile(os.path.expanduser(name))


def _claim_called(name: str, claims: list[Claim], *, is_built_in: bool) -> Claim | None:
    """The exact spelling comes first. A looser one must fit a single claim."""
    fitting = [claim for claim in claims if claim.id == name]
    if not fitting and not is_built_in:
        fitting = [claim for claim in claims if plain_name(claim.id) == plain_name(name)]
    if len(fitting) > 1:
        both = " or ".join(f"{brief(claim.id)} in {claim.file}" for claim in fitting[:2])
        raise InputError(f"{brief(name)} could mean {both}. Give one file, and the id as it is spelled there.")
    return fitting[0] if fitting else None
