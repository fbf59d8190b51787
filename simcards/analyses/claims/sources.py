"""Finds claims in TOML files, in dictionaries, and by id in the built-in files."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from simcards.analyses.claims.parsing import MAX_DEPTH, Context, Table, parse_claims, plain_value, with_known_keys
from simcards.analyses.claims.plans import Claim
from simcards.catalog.setup import SCHEMA
from simcards.support.errors import InputError, brief, unknown
from simcards.support.files import PathLike, read_text
from simcards.support.parsing import plain_name, whole_number

BUILT_IN = Path(__file__).with_name("builtin")
MAX_CHARACTERS = 1 << 20  # of a file
MAX_SCHEMA = 10**9
MAX_QUOTED = 200  # characters of a parser's message, or of the line that it names

# A string that never ends takes all that is left, so that the search stays linear.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|'
    r"'''(?:[^']|'(?!''))*+'{0,5}|"
    r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_DEPTH}}}")  # tomllib takes quadratic time over these
_HINTS = {
    r"=\s*[“‘„]": " Use straight quotes around text.",
    r"[=\[,]\s*[−–—]\d": " Use a plain hyphen as the minus sign.",
    r"=\s*-?\d+,\d+\s*$": " Write a number with no comma, as 0.5 or 1000.",
    r"=\s*-?[\d.]+\s*%\s*$": " Write 5% as 0.05.",
    r"=\s*(True|False|TRUE|FALSE)\b": " Write true and false in small letters.",
}


def _hint(error: tomllib.TOMLDecodeError, text: str) -> str:
    """Names a common slip, if the line at fault has one."""
    place = re.search(r"at line (\d+), column \d+\)$", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    line = " ".join(line.split())[:MAX_QUOTED]
    return next((hint for slip, hint in _HINTS.items() if re.search(slip, line)), "")


def read_tables(path: PathLike) -> list[Table]:
    """Returns a table for each claim in a file, not yet checked."""
    text = read_text(path, MAX_CHARACTERS).replace("\N{NO-BREAK SPACE}", " ")
    if _DEEP_KEY.search(_STRING_OR_COMMENT.sub("s", text)):
        raise InputError(f"{path} has a key with more than {MAX_DEPTH} dotted parts.")
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {str(error)[:MAX_QUOTED]}.{_hint(error, text)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: it nests too deeply, or a number is too long.") from None
    return _tables_in(document, path)


def _tables_in(document: Table, path: PathLike) -> list[Table]:
    try:
        document = with_known_keys(document, ("claim", "schema"))
        schema = whole_number("`schema`", plain_value("schema", document.get("schema", SCHEMA)), 1, MAX_SCHEMA)
    except InputError as error:
        raise InputError(f"{path}: {error} Start each claim with [[claim]].") from None
    if schema > SCHEMA:
        raise InputError(f"{path} has schema {schema}, and this simcards reads {SCHEMA}. Upgrade simcards.")
    given = document.get("claim")
    items = given if isinstance(given, list | tuple) else [given]
    tables: list[Table] = [item for item in items if isinstance(item, Mapping)]
    if not 0 < len(tables) == len(items):
        raise InputError(f"{path} holds no claim. Start each with [[claim]].")
    return tables


def choose_claims(wanted: Sequence[str | Table], context: Context) -> list[Claim]:
    """Returns the claims of the dictionaries and then the named ones, or all built-in ones if none is wanted.

    A dictionary is one claim, or else all that a file holds.
    """
    built_in = {str(table["id"]): table for path in sorted(BUILT_IN.glob("*.toml")) for table in read_tables(path)}
    names: list[str] = [] if wanted else list(built_in)
    tables: list[Table] = []
    for one in wanted:
        if isinstance(one, str):
            names.append(one)
        elif "claim" in map(plain_name, one):
            tables += _tables_in(one, "the dictionary")
        else:
            tables.append(one)
    return parse_claims(tables, context, is_dictionary=True) + _named_claims(names, built_in, context)


def _named_claims(names: list[str], built_in: dict[str, Table], context: Context) -> list[Claim]:
    """Returns the claims that some ids and files name.

    Ids choose among the claims of the files, or else among the built-in ones. If no id is that of a file's claim, the
    files give all of theirs.
    """
    files = [name for name in dict.fromkeys(names) if name not in built_in and _is_file(name)]
    in_files = [claim for file in files for claim in parse_claims(read_tables(file), context, file)]
    from_files: dict[tuple[str | None, str], Claim] = {}
    ours: dict[str, Table] = {}
    for name in (name.partition("/")[0] for name in names if name not in files):
        if claim := _claim_called(name, in_files, is_built_in=name in built_in):
            from_files[claim.file, claim.id] = claim
        elif plain_name(name) in built_in:
            ours[plain_name(name)] = built_in[plain_name(name)]
        else:
            raise unknown("claim", name, [*(claim.id for claim in in_files), *built_in])
    return (list(from_files.values()) or in_files) + parse_claims(list(ours.values()), context)


def _is_file(name: str) -> bool:
    return name == "-" or name.lower().endswith(".toml") or os.path.isfile(os.path.expanduser(name))


def _claim_called(name: str, claims: list[Claim], *, is_built_in: bool) -> Claim | None:
    """Finds a claim by its id. The exact spelling comes first. A looser one must fit a single claim."""
    fitting = [claim for claim in claims if claim.id == name]
    if not fitting and not is_built_in:
        fitting = [claim for claim in claims if plain_name(claim.id) == plain_name(name)]
    if len(fitting) > 1:
        both = " or ".join(f"{brief(claim.id)} in {claim.file}" for claim in fitting[:2])
        raise InputError(f"{brief(name)} could mean {both}. Give one file, and the id as it is spelled there.")
    return fitting[0] if fitting else None
