"""From a file to entries, and from entries to checked claims."""

import math
import re
from dataclasses import replace

from simcards.analyses.claims import keys
from simcards.analyses.claims.across import with_each_bot
from simcards.analyses.claims.keys import entry_at, limits_at, text_at, truth_at, with_known_keys
from simcards.analyses.claims.statements import Claim, OfHero, OfRow, Part, Region, Term, naming
from simcards.analyses.claims.toml_files import Entry, check_plain, read_toml
from simcards.analyses.claims.variants import MAX_PARTS, Plugins, Statement, label_of, overridden, statements_of
from simcards.catalog import specs
from simcards.catalog.setup import SCHEMA, Setup, make_setup
from simcards.query import parse_condition, parse_number, setup_columns
from simcards.query.hero import columns_with_hero
from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike
from simcards.support.parsing import named, whole_number

MAX_ID = 100  # characters
MAX_SCHEMA = 10**9


def read_entries(path: PathLike) -> list[Entry]:
    """One for each claim in the file, not yet checked."""
    return entries_in(read_toml(path), path)


def entries_in(data: Entry, path: PathLike) -> list[Entry]:
    try:
        data = with_known_keys(data, ("claim", "schema"))
        check_plain("schema", data.get("schema"))
        schema = whole_number("`schema`", data.get("schema", SCHEMA), 1, MAX_SCHEMA)
    except InputError as error:
        raise InputError(f"{path}: {error} Start each claim with [[claim]].") from None
    if schema > SCHEMA:
        raise InputError(f"{path} has schema {schema}, and this simcards reads {SCHEMA}. Upgrade simcards.")
    entries = [data["claim"]] if isinstance(data.get("claim"), dict) else data.get("claim")
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path} holds no claim. Start each with [[claim]].")
    return entries


def parse_claims(entries: list[Entry], file: str | None, seed: int, plugins: Plugins) -> list[Claim]:
    claims: dict[str, Claim] = {}
    for place, entry in enumerate(entries, 1):
        given_id = entry.get("id")
        with naming(given_id if isinstance(given_id, str) else place, file):
            claim = _claim(entry, file, seed, plugins)
            if claim.id in claims:
                raise InputError("an earlier claim has the same id.")
        claims[claim.id] = claim
    return list(claims.values())


def _claim(entry: Entry, file: str | None, seed: int, plugins: Plugins) -> Claim:
    check_plain("", entry)
    entry = with_known_keys(entry, keys.CLAIM_KEYS)
    claim_id = text_at(entry, "id").strip()
    if not re.fullmatch(rf"[^/\n]{{1,{MAX_ID}}}", claim_id):
        raise InputError(f"it needs an `id` of up to {MAX_ID} characters, without a slash.")
    statements = statements_of(entry, plugins)
    cases = [(one, bot, whole) for one in statements for bot, whole in with_each_bot(one.entry).items()]
    if len(cases) > MAX_PARTS:
        raise InputError(f"it has more than {MAX_PARTS:,} parts.")
    parts = tuple(_part(statement, bot, whole, seed, plugins) for statement, bot, whole in cases)
    _check_parts(parts, [statement.name for statement in statements])
    return Claim(claim_id, text_at(entry, "text"), text_at(entry, "source"), truth_at(entry, "opinion"), parts, file)


def _check_parts(parts: tuple[Part, ...], statements: list[str]) -> None:
    names = [*statements, *(part.name for part in parts if part.bot)]
    if len(set(names)) < len(names) or (len(statements) > 1 and "" in names) or all(part.aside for part in parts):
        raise InputError("its parts need different names, and one at least that is no `aside`.")
    if len({(part.statement, part.bot and part.setup.bot_name(part.bot)) for part in parts}) < len(parts):
        raise InputError("`across` names one bot twice.")


def _kind_of(entry: Entry) -> str:
    """The key that says what is measured: "hero", "always" or "mean"."""
    kinds = [kind for kind in keys.KIND_KEYS if kind in entry]
    if len(kinds) != 1:
        raise InputError(
            "it needs exactly one of `hero` (a way of playing), `always` (every game) and `mean` (an average)."
        )
    kind = kinds[0]
    foreign = set(keys.KEYS_OF_ANY_KIND) - set(keys.KIND_KEYS[kind])
    if kind == "always":
        foreign |= set(keys.AVERAGE_KEYS)
    if misplaced := foreign & set(entry):
        raise InputError(f"`{min(misplaced)}` does not go with `{kind}`.")
    return kind


def _part(statement: Statement, bot: str, entry: Entry, seed: int, plugins: Plugins) -> Part:
    kind, versus = _kind_of(entry), entry_at(entry, "versus")
    terms = [_term(entry, kind, seed, plugins)]
    if versus:
        other = overridden(entry, versus, (*keys.SETUP_KEYS, *keys.KIND_KEYS[kind]), plugins)
        terms.append(_term(other, kind, seed, plugins))
        if terms[0].setup.unit != terms[1].setup.unit:
            raise InputError("`versus` cannot set deals against matches.")
    if placebo := truth_at(entry, "placebo"):
        terms = _against_placebo(terms)
    return Part(
        section=statement.section,
        statement=statement.name,
        bot=bot,
        text=text_at(entry, "text"),
        terms=tuple(terms),
        region=None if kind == "always" else _region(entry, kind),
        absolute=truth_at(entry, "absolute"),
        in_deviations=named("scale", entry.get("scale", "points"), ("points", "sd")) == "sd",
        budget=keys.count_at(entry, "budget"),
        sample=keys.count_at(entry, "sample"),
        aside=truth_at(entry, "aside"),
        what=text_at(entry, "what"),
        versus=label_of(versus),
        placebo=placebo,
    )


def _placebo_of(setup: Setup, bots: tuple[str, ...]) -> tuple[str, ...]:
    placebos = tuple(specs.placebo_of(setup.definition, bot) or bot for bot in bots)
    if placebos == bots:
        raise InputError("`placebo` needs a bot with a habit, as in A+HABIT. `simcards bots GAME` lists them.")
    return placebos


def _against_placebo(terms: list[Term]) -> list[Term]:
    """A hero gets its placebo as its baseline. An average gets a second term, with placebos for the habits."""
    heroes = [term for term in terms if isinstance(term, OfHero)]
    if any(term.baseline is not None or term.measure == "lead" for term in heroes):
        raise InputError('`placebo` is the baseline, so it does not go with `baseline`, or with measure = "lead".')
    if heroes:
        return [replace(term, baseline=_placebo_of(term.setup, (term.hero,))[0]) for term in heroes]
    if len(terms) > 1:
        raise InputError("`placebo` is the second term of an average, so it does not go with `versus`.")
    setup = terms[0].setup
    return [terms[0], replace(terms[0], setup=setup.with_bots(_placebo_of(setup, setup.bots)))]


def _hands(entry: Entry) -> Entry:
    hands = entry_at(entry, "hands")
    for held in hands.values():
        if not all(isinstance(card, str) for card in (held if isinstance(held, list) else [held])):
            raise InputError(f'`hands` takes the names of cards, like hands = {{ 0 = "AS KS" }}, not {brief(held)}.')
    return hands


def _setup(entry: Entry, seed: int, plugins: Plugins) -> Setup:
    if "game" not in entry:
        raise InputError("`game` is missing.")
    unit = named("unit", entry.get("unit", "deal"), ("deal", "match", "deals", "matches"))
    bots = entry.get("bots", "random")
    return make_setup(
        entry["game"],
        unit="match" if unit.startswith("match") else "deal",
        players=entry.get("players"),
        rules=entry_at(entry, "rules"),
        bots=bots if isinstance(bots, list) else str(bots),
        seed=seed,
        hands=_hands(entry),
        plugins=plugins,
    )


def _term(entry: Entry, kind: str, seed: int, plugins: Plugins) -> Term:
    setup = _setup(entry, seed, plugins)
    columns = columns_with_hero(setup) if kind == "hero" else setup_columns(setup)
    where = parse_condition("`where`", entry["where"], columns) if "where" in entry else None
    if kind == "hero":
        return OfHero(
            setup,
            where,
            hero=text_at(entry, "hero"),
            field=text_at(entry, "field", "random"),
            baseline=text_at(entry, "baseline") if "baseline" in entry else None,
            ally=text_at(entry, "ally") if "ally" in entry else None,
            seat=entry.get("seat"),
            measure=named("measure", entry.get("measure", "edge"), ("edge", "lead", "harm")),
        )
    parse = parse_condition if kind == "always" else parse_number
    declared = limits_at(entry, "range") if "range" in entry else None
    return OfRow(setup, where, parse(f"`{kind}`", entry[kind], columns), declared)


def _region(entry: Entry, kind: str) -> Region:
    given = [key for key in ("expect", "above", "below", "between") if key in entry]
    if kind == "mean" and (len(given) != 1 or "expect" in entry or "margin" in entry):
        raise InputError("it needs exactly one of `above`, `below` and `between`; `expect` and `margin` need a `hero`.")
    if len(given) != 1:
        raise InputError("it needs exactly one of `expect`, `above`, `below` and `between`.")
    if ("expect" in entry) != ("margin" in entry):
        raise InputError("`expect` and `margin` go together: say beforehand how large an edge would count.")
    key = given[0]
    if key == "between":
        return Region(*limits_at(entry, key), key)
    if key == "expect":
        return _region_of_edge(entry)
    threshold = keys.as_number(key, entry[key])
    return Region(threshold, math.inf, key) if key == "above" else Region(-math.inf, threshold, key)


def _region_of_edge(entry: Entry) -> Region:
    margin = keys.as_number("margin", entry["margin"])
    if margin < 0:
        raise InputError("`margin` cannot be negative.")
    if named("`expect`", entry["expect"], ("edge", "no-edge")) == "edge":
        return Region(margin, math.inf, "margin")
    return Region(-math.inf, margin, "margin")
