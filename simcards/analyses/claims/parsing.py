"""Checks a claim's table of keys, and expands it into parts.

A `[[claim.part]]` overrides its claim, each combination of `vary` overrides its part, and each bot of `across` fills in
the result. Within a part, `versus` overrides the first term to give the second.
"""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from numbers import Integral, Real
from typing import NamedTuple, TypeVar

from simcards.analyses.claims.plans import Claim, ClaimedRegion, ClaimPart, naming
from simcards.analyses.claims.quantities import Gain, RowValue, Term
from simcards.analyses.counts import MAX_COUNT
from simcards.analyses.duel.contests import EDGE, GAIN, HARM, LEAD, SUCCESS
from simcards.catalog import registry, specs
from simcards.catalog.callables import Callables
from simcards.catalog.plugins import PluginFile
from simcards.catalog.setup import Aim, Setup, make_setup
from simcards.model.game import Game, options_of
from simcards.model.options import show
from simcards.query import parse_condition, parse_number, setup_columns
from simcards.query.tables import columns_with_hero
from simcards.stats.estimates import Limits
from simcards.support.errors import InputError, brief
from simcards.support.parsing import MAX_MAGNITUDE, named, plain_name, whole_number

MAX_ID = 100  # characters
MAX_DEPTH = 16  # of dotted keys, and of lists and tables in one another
MAX_BOTS = 20  # of `across`
MAX_VARIED = 200  # parts from one `vary`
MAX_PARTS = 2000  # in one claim
PLACEHOLDER = "{bot}"  # stands for each bot of `across` in turn

SETUP_KEYS = ("game", "players", "rules", "unit", "hands", "aim", "where")
KIND_KEYS = {
    "hero": ("hero", "field", "baseline", "ally", "seat", "measure"),
    "always": ("always", "bots", "per"),
    "mean": ("mean", "bots", "range", "per"),
}
KEYS_OF_ANY_KIND = tuple(dict.fromkeys(key for keys in KIND_KEYS.values() for key in keys))
AVERAGE_KEYS = ("expect", "margin", "above", "below", "between", "versus", "placebo", "scale", "absolute")
TRIAL_KEYS = ("text", "what", "budget", "sample", "aside", "vary", "across")
PART_KEYS = (*SETUP_KEYS, *KEYS_OF_ANY_KIND, *AVERAGE_KEYS, *TRIAL_KEYS)
CLAIM_KEYS = ("id", "source", "opinion", "part", *PART_KEYS)
BOT_KEYS = ("bots", "hero", "field", "baseline", "ally")
KEYS_OF_ONE_GAME = ("rules", "players", "hands")

_ACROSS_EXAMPLE = 'across = ["heuristic", "learned"]'
_TYPE_NAMES: dict[type, str] = {str: "text", bool: "true or false", dict: "a table, like { players = 3 }"}

Table = Mapping[str, object]  # as a TOML file or a dictionary gives it
Entry = dict[str, object]  # the same, with plain values
Value = TypeVar("Value", str, bool, Entry)


class Context(NamedTuple):
    """What all the claims of one command share."""

    seed: int
    plugins: tuple[PluginFile, ...]
    callables: Callables
    aim: Aim = "lead"  # unless a claim names its own


class Statement(NamedTuple):
    """One combination of a part's `vary`."""

    section: str  # the part's own name
    name: str
    entry: Entry  # with all that it takes from the claim


# Single values


def plain_value(key: str, value: object, callables: Callables | None = None, depth: int = 0) -> object:
    """Converts a value to text, numbers, truths, lists and dictionaries, or refuses it.

    A key whose value is None is left out, and a bot that is a function becomes its spec.
    """
    if depth > MAX_DEPTH:
        raise InputError(f"{brief(key)} nests more than {MAX_DEPTH} deep.")
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        number = int(value) if isinstance(value, Integral) else float(value)
        if not abs(number) < MAX_MAGNITUDE:
            raise InputError(f"{brief(key)} must be a number below {MAX_MAGNITUDE:g}.")
        return number
    if isinstance(value, Mapping):
        given = {str(inner): item for inner, item in value.items() if item is not None}
        return {inner: plain_value(inner, item, callables, depth + 1) for inner, item in given.items()}
    if isinstance(value, list | tuple):
        return [plain_value(key, item, callables, depth + 1) for item in value]
    if callables is not None and callable(value) and plain_name(key) in (*BOT_KEYS, "across"):
        return callables.spec_of(value)
    if isinstance(value, datetime.date | datetime.time):
        raise InputError(f"{brief(key)} is {value}, which TOML reads as a date or a time. Text goes in quotes.")
    raise InputError(f"{brief(key)} must be text, a number, a truth, a list or a dictionary, not {brief(value)}.")


def with_known_keys(table: Table, keys: Sequence[str]) -> Entry:
    """Returns the table with each key in our spelling."""
    found: Entry = {}
    for given, value in table.items():
        key = named("key", given, keys)
        if key in found:
            raise InputError(f"the key `{key}` is given twice.")
        found[key] = value
    return found


def _typed(key: str, value: object, default: Value) -> Value:
    """Returns the value, which must have the type of the default."""
    if not isinstance(value, type(default)):
        raise InputError(f"`{key}` must be {_TYPE_NAMES[type(default)]}, not {brief(value)}.")
    return value


def _get(entry: Entry, key: str, default: Value) -> Value:
    return _typed(key, entry.get(key, default), default)


def _count(entry: Entry, key: str) -> int | None:
    return whole_number(f"`{key}`", entry[key], 1, MAX_COUNT) if key in entry else None


def _number(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"`{key}` must be a number, not {brief(value)}.")
    return float(value)


def _limits(key: str, value: object) -> Limits:
    if isinstance(value, list) and len(value) == 2:
        low, high = (_number(key, end) for end in value)
        if low < high:
            return low, high
    raise InputError(f"`{key}` must be [low, high] with low under high, not {brief(value)}.")


# Overrides: parts, `vary` and `versus`


def _game_of(entry: Entry, context: Context) -> type[Game] | None:
    names = [value for key, value in entry.items() if plain_name(key) == "game"]
    return registry.definition(names[0], context.plugins).game if names else None


def _overridden(entry: Entry, changes: Entry, keys: Sequence[str], context: Context) -> Entry:
    """Returns the entry with some changes made.

    `changes` may name `keys`, or options of the game. Another game starts from its own defaults.
    """
    old_game = _game_of(entry, context)
    game = _game_of(changes, context) or old_game
    changed = {key: value for key, value in entry.items() if game is old_game or key not in KEYS_OF_ONE_GAME}
    options = list(options_of(game)) if game else []
    bare = {key.removeprefix("rules."): value for key, value in changes.items()}
    if len(bare) < len(changes):
        raise InputError("an option is given twice.")
    for key, value in with_known_keys(bare, [*keys, *options]).items():
        if key in keys and key != "rules":
            changed[key] = value
            continue
        rules = _typed(key, value, {}) if key == "rules" else {key: value}
        replaced = set(map(plain_name, rules))
        kept = {name: old for name, old in _get(changed, "rules", {}).items() if plain_name(name) not in replaced}
        changed["rules"] = kept | rules
    return changed


def _label(changes: Entry) -> str:
    """Writes some changes as KEY=VALUE,KEY=VALUE."""
    flat: Entry = {}
    for key, value in changes.items():
        flat |= value if isinstance(value, dict) else {key: value}
    return ",".join(f"{key}={_shown(value)}" for key, value in flat.items())


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "+".join(map(str, value))
    return show(value) if isinstance(value, int | str) else str(value)


def _lists_to_vary(entry: Entry) -> dict[str, list[object]]:
    """Returns the values of `vary`, by key. The lists under `rules` and `versus` come last, with dotted keys."""
    plain: Entry = {}
    nested: Entry = {}
    for key, value in _get(entry, "vary", {}).items():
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


def _varied(name: str, entry: Entry, context: Context) -> list[Statement]:
    lists, statements = _lists_to_vary(entry), []
    for values in product(*lists.values()):
        changes = dict(zip(lists, values, strict=True))
        own = {key: value for key, value in changes.items() if not key.startswith("versus.")}
        against = {key.removeprefix("versus."): value for key, value in changes.items() if key not in own}
        varied = _overridden(entry, own, PART_KEYS, context)
        if against:
            varied["versus"] = _get(varied, "versus", {}) | against
        label = _label(changes).replace("rules.", "")
        statements.append(Statement(name, ",".join(filter(None, (name, label))), varied))
    return statements


def _statements(claim: Entry, context: Context) -> list[Statement]:
    shared = {key: value for key, value in claim.items() if key in PART_KEYS}
    written = claim.get("part", [])
    if not isinstance(written, list):
        raise InputError("write each part under [[claim.part]].")
    statements = []
    for item in written:
        changes = dict(_typed("part", item, {}))
        name_key = next((key for key in changes if plain_name(key) == "name"), "name")
        name = changes.pop(name_key, None)
        if not isinstance(name, str):
            raise InputError("each part needs a `name`.")
        statements += _varied(name, _overridden(shared, changes, PART_KEYS, context), context)
        _check_count(statements)
    return statements or _varied("", shared, context)


def _check_count(parts: Sequence[object]) -> None:
    if len(parts) > MAX_PARTS:
        raise InputError(f"it has more than {MAX_PARTS:,} parts.")


# `across`


def _with_bot(entry: Entry, bot: str) -> Entry:
    """Puts the bot in place of each placeholder, in the second term too."""

    def filled(value: object) -> object:
        if isinstance(value, list):
            return list(map(filled, value))
        if isinstance(value, dict):
            return _with_bot(value, bot)
        return value.replace(PLACEHOLDER, bot) if isinstance(value, str) else value

    return {key: filled(value) if plain_name(key) in (*BOT_KEYS, "versus") else value for key, value in entry.items()}


def _with_each_bot(entry: Entry) -> list[tuple[str, Entry]]:
    """Returns each bot of `across`, and the entry as that bot plays it. Without that key the one bot is empty."""
    has_placeholder = _with_bot(entry, "") != entry
    if "across" not in entry:
        if has_placeholder:
            raise InputError(f"{PLACEHOLDER} stands for each bot of `across`. Add a line like {_ACROSS_EXAMPLE}.")
        return [("", entry)]
    bots, seats = entry["across"], "field" if "hero" in entry else "bots"
    if not (isinstance(bots, list) and 0 < len(bots) <= MAX_BOTS and all(map(_is_one_bot, bots))):
        raise InputError(f"`across` takes a list of 1 to {MAX_BOTS} bots, like {_ACROSS_EXAMPLE}, not {brief(bots)}.")
    if seats in entry and not has_placeholder:
        raise InputError(
            f"`across` sets `{seats}` to each of its bots in turn. Leave `{seats}` out, or write {PLACEHOLDER} where "
            "they should sit."
        )
    return [(bot, _with_bot({seats: PLACEHOLDER} | entry, bot)) for bot in map(str.strip, bots)]


def _is_one_bot(value: object) -> bool:
    return isinstance(value, str) and "," not in value


# Claims and their parts


def parse_claims(
    tables: Sequence[Table], context: Context, file: str | None = None, *, is_dictionary: bool = False
) -> list[Claim]:
    """Checks a table for each claim. A dictionary with no `id` is named by its place."""
    claims: dict[str, Claim] = {}
    for place, table in enumerate(tables, 1):
        default_id = f"claim-{place}" if is_dictionary else ""
        given_id = table.get("id") or default_id
        with naming(given_id if given_id and isinstance(given_id, str) else place, file):
            plain = plain_value("claim", table, context.callables)
            entry = with_known_keys(_typed("claim", plain, {}), CLAIM_KEYS)
            claim_id = _get(entry, "id", default_id).strip()
            if not re.fullmatch(rf"[^/\n]{{1,{MAX_ID}}}", claim_id):
                raise InputError(f"it needs an `id` of up to {MAX_ID} characters, without a slash.")
            if claim_id in claims:
                raise InputError("an earlier claim has the same id.")
            claims[claim_id] = Claim(
                claim_id,
                text=_get(entry, "text", ""),
                source=_get(entry, "source", ""),
                opinion=_get(entry, "opinion", False),
                parts=_parts(entry, context),
                file=file,
                is_dictionary=is_dictionary,
            )
    return list(claims.values())


def _parts(claim: Entry, context: Context) -> tuple[ClaimPart, ...]:
    statements = _statements(claim, context)
    cases = [(statement, *filled) for statement in statements for filled in _with_each_bot(statement.entry)]
    _check_count(cases)
    parts = tuple(_part(*case, context) for case in cases)
    statement_names = [statement.name for statement in statements]
    names = statement_names + list(dict.fromkeys(part.name for part in parts if part.bot))
    has_unnamed = len(statements) > 1 and "" in statement_names
    if len(set(names)) < len(names) or has_unnamed or all(part.aside for part in parts):
        raise InputError("its parts need different names, and one at least that is no `aside`.")
    if len({(part.statement, part.bot and part.setup.bot_name(part.bot)) for part in parts}) < len(parts):
        raise InputError("`across` names one bot twice.")
    return parts


def _kind_of(entry: Entry) -> str:
    """Returns the key that says what is measured: "hero", "always" or "mean"."""
    kinds = [kind for kind in KIND_KEYS if kind in entry]
    if len(kinds) != 1:
        raise InputError(
            "it needs exactly one of `hero` (a way of playing), `always` (every game) and `mean` (an average)."
        )
    kind = kinds[0]
    foreign = set(KEYS_OF_ANY_KIND) - set(KIND_KEYS[kind])
    if kind == "always":
        foreign |= set(AVERAGE_KEYS)
    if misplaced := foreign & set(entry):
        raise InputError(f"`{min(misplaced)}` does not go with `{kind}`.")
    return kind


def _part(statement: Statement, bot: str, entry: Entry, context: Context) -> ClaimPart:
    kind, versus = _kind_of(entry), _get(entry, "versus", {})
    terms = [_term(entry, kind, context)]
    if versus:
        other = _overridden(entry, versus, (*SETUP_KEYS, *KIND_KEYS[kind]), context)
        terms.append(_term(other, kind, context))
        if len({(term.setup.unit, term.setup.row_unit) for term in terms}) > 1:
            raise InputError("`versus` cannot set deals against matches.")
    if _get(entry, "placebo", False):
        terms = _against_placebo(terms)
    return ClaimPart(
        section=statement.section,
        statement=statement.name,
        bot=bot,
        text=_get(entry, "text", ""),
        terms=tuple(terms),
        region=None if kind == "always" else _region(entry, kind),
        absolute=_get(entry, "absolute", False),
        in_deviations=named("scale", entry.get("scale", "points"), ("points", "sd")) == "sd",
        budget=_count(entry, "budget"),
        sample=_count(entry, "sample"),
        aside=_get(entry, "aside", False),
        what=_get(entry, "what", ""),
        versus=_label(versus),
    )


def _placebos(setup: Setup, bots: tuple[str, ...]) -> tuple[str, ...]:
    placebos = tuple(specs.placebo_of(setup.definition, bot) or bot for bot in bots)
    if placebos == bots:
        raise InputError("`placebo` needs a bot with a habit, as in A+HABIT. `simcards bots GAME` lists them.")
    return placebos


def _against_placebo(terms: list[Term]) -> list[Term]:
    """Sets the terms against their placebos.

    A hero gets its placebo as its baseline. An average gets a second term, with placebos for the habits.
    """
    heroes = [term for term in terms if isinstance(term, Gain)]
    if any(term.baseline is not None or term.name == LEAD for term in heroes):
        raise InputError('`placebo` is the baseline, so it does not go with `baseline`, or with measure = "lead".')
    if heroes:
        return [replace(term, baseline=_placebos(term.setup, (term.hero,))[0]) for term in heroes]
    if len(terms) > 1:
        raise InputError("`placebo` is the second term of an average, so it does not go with `versus`.")
    setup = terms[0].setup
    return [terms[0], replace(terms[0], setup=setup.with_bots(_placebos(setup, setup.bots)))]


def _setup(entry: Entry, context: Context) -> Setup:
    if "game" not in entry:
        raise InputError("`game` is missing.")
    unit = named("unit", entry.get("unit", "deal"), ("deal", "match", "deals", "matches"))
    bots, hands = entry.get("bots", "random"), _get(entry, "hands", {})
    for held in hands.values():
        if not all(isinstance(card, str) for card in (held if isinstance(held, list) else [held])):
            raise InputError(f'`hands` takes the names of cards, like hands = {{ 0 = "AS KS" }}, not {brief(held)}.')
    return make_setup(
        entry["game"],
        unit="match" if unit.startswith("match") else "deal",
        players=entry.get("players"),
        rules=_get(entry, "rules", {}),
        bots=bots if isinstance(bots, list) else str(bots),
        seed=context.seed,
        hands=hands,
        aim=entry.get("aim", context.aim),
        plugins=context.plugins,
        callables=context.callables,
    )


def _term(entry: Entry, kind: str, context: Context) -> Term:
    setup = _setup(entry, context).with_rows_per(entry.get("per"))
    columns = columns_with_hero(setup) if kind == "hero" else setup_columns(setup)
    where = parse_condition("`where`", entry["where"], columns) if "where" in entry else None
    if kind == "hero":
        measures = (EDGE, GAIN, SUCCESS) if setup.is_cooperative else (EDGE, GAIN, LEAD, HARM)
        return Gain(
            setup,
            where,
            hero=_get(entry, "hero", ""),
            field=_get(entry, "field", "random"),
            baseline=_get(entry, "baseline", "") if "baseline" in entry else None,
            ally=_get(entry, "ally", "") if "ally" in entry else None,
            seat=entry.get("seat"),
            name=named("measure", entry.get("measure", EDGE), measures),
        )
    parse = parse_condition if kind == "always" else parse_number
    declared = _limits("range", entry["range"]) if "range" in entry else None
    return RowValue(setup, where, parse(f"`{kind}`", entry[kind], columns), declared)


def _region(entry: Entry, kind: str) -> ClaimedRegion:
    if kind == "mean" and ("expect" in entry or "margin" in entry):
        raise InputError("`expect` and `margin` need a `hero`. An average takes `above`, `below` or `between`.")
    given = [key for key in ("expect", "above", "below", "between") if key in entry]
    if len(given) != 1:
        raise InputError("it needs exactly one of `above`, `below` and `between`, or with a `hero`, `expect`.")
    if ("expect" in entry) != ("margin" in entry):
        raise InputError("`expect` and `margin` go together: say beforehand how large an edge would count.")
    key: str = given[0]
    if key == "between":
        return ClaimedRegion(*_limits(key, entry[key]), key)
    is_above = key == "above"
    if key == "expect":
        is_above = named("`expect`", entry[key], ("edge", "no-edge")) == "edge"
        key = "margin"
    threshold = _number(key, entry[key])
    if key == "margin" and threshold < 0:
        raise InputError("`margin` cannot be negative.")
    return ClaimedRegion(threshold, math.inf, key) if is_above else ClaimedRegion(-math.inf, threshold, key)
