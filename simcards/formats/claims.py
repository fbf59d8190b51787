"""Reads claims files, and checks every claim in them before any is run."""

import math
import re
import tomllib
from dataclasses import dataclass
from itertools import product
from typing import Any

from simcards.experiments.claims.quantities import Expression, Gain, Quantity
from simcards.experiments.contests import contest
from simcards.formats import sql
from simcards.model.columns import columns
from simcards.model.game import options_of
from simcards.model.options import Unit, show
from simcards.run import catalog
from simcards.run.catalog import PluginFile
from simcards.run.frames import empty_frame
from simcards.run.setup import SCHEMA, Setup, make_setup
from simcards.support.errors import PACKAGE, InputError, brief
from simcards.support.files import PathLike, read_text
from simcards.support.parsing import named, whole_number

BUILT_IN = PACKAGE / "experiments" / "claims" / "builtin"
MAX_FILE, MAX_PARTS = 1 << 20, 200

SETUP_KEYS = ("game", "players", "rules", "unit", "hands", "where")
KIND_KEYS = {
    "hero": ("hero", "field", "baseline", "ally", "seat", "measure"),
    "always": ("always", "bots"),
    "mean": ("mean", "bots", "range"),
}
TEST_KEYS = ("expect", "margin", "above", "below", "between", "versus", "scale", "absolute")
PART_KEYS = (*SETUP_KEYS, *dict.fromkeys(key for keys in KIND_KEYS.values() for key in keys), *TEST_KEYS)
PART_KEYS += ("text", "budget", "sample", "aside", "vary", "what")
CLAIM_KEYS = ("id", "source", "opinion", "part", *PART_KEYS)

Table = dict[str, Any]


@dataclass(frozen=True)
class Test:
    """One statement with one verdict: that a quantity, less any second one, lies between `low` and `high`."""

    name: str
    text: str
    kind: str  # "hero", "always" or "mean"
    sides: tuple[Quantity, ...]
    low: float
    high: float
    no_edge: bool
    absolute: bool
    in_deviations: bool
    budget: int | None
    sample: int | None
    aside: bool  # reported, but no part of the claim's verdict
    what: str  # the quantity in a player's words
    where: str
    versus: str

    @property
    def setup(self) -> Setup:
        return self.sides[0].setups[0]


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    source: str
    opinion: bool
    tests: tuple[Test, ...]
    file: str | None


def _table(name: str, value: Any) -> Table:
    if not isinstance(value, dict):
        raise InputError(f"`{name}` must be a table, like {name} = {{ players = 3 }}; it is {brief(value)}.")
    return value


def _known(table: Table, keys: tuple[str, ...]) -> Table:
    found = {named("key", key, keys): value for key, value in table.items()}
    if len(found) < len(table):
        raise InputError("a key is given twice.")
    return found


def _typed(table: Table, key: str, default: Any) -> Any:
    value = table.get(key, default)
    if type(value) is not type(default):
        raise InputError(
            f"`{key}` must be {'true or false' if isinstance(default, bool) else 'text'}, not {brief(value)}."
        )
    return value


def _number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e100:
        raise InputError(f"`{name}` must be a number, not {brief(value)}.")
    return float(value)


def _pair(name: str, value: Any) -> tuple[float, float]:
    if not isinstance(value, list) or len(value) != 2 or not _number(name, value[0]) < _number(name, value[1]):
        raise InputError(f"`{name}` must be [low, high] with low under high, not {brief(value)}.")
    return float(value[0]), float(value[1])


def _override(table: Table, changes: Table, keys: tuple[str, ...], plugins: tuple[PluginFile, ...]) -> Table:
    """`changes` may name keys of the claim, or options of its game. Another game starts from its own defaults."""
    changed = dict(table)
    if "game" in changes and changes["game"] != table.get("game"):
        changed = {key: value for key, value in table.items() if key not in ("rules", "players", "hands")}
    game = changes.get("game", table.get("game"))
    options = [] if game is None else list(options_of(catalog.edition(game, plugins).game))
    for key, value in changes.items():
        key = named("key", key.removeprefix("rules."), [*keys, *options])
        if key == "rules" or key not in keys:
            rules = _table("rules", value) if key == "rules" else {key: value}
            changed["rules"] = _table("rules", changed.get("rules", {})) | rules
        else:
            changed[key] = value
    return changed


def _quantity(table: Table, kind: str, seed: object, plugins: tuple[PluginFile, ...]) -> Quantity:
    if "game" not in table:
        raise InputError("`game` is missing.")
    unit: Unit = (
        "match" if named("unit", table.get("unit", "deal"), ("deal", "match", "deals", "matches"))[0] == "m" else "deal"
    )
    bots = table.get("bots", "random")
    setup = make_setup(
        table["game"],
        unit=unit,
        players=table.get("players"),
        rules=_table("rules", table.get("rules", {})),
        bots=bots if isinstance(bots, list) else str(bots),
        seed=seed,
        hands=_table("hands", table.get("hands", {})),
        plugins=plugins,
    )
    empty = empty_frame(setup)
    labels = [label for column in columns(setup.edition.game, setup.players, setup.in_match) for label in column.labels]
    where = sql.checked("`where`", table["where"], empty, True, labels) if "where" in table else None
    if kind == "hero":
        bots = table["hero"], table.get("field", "random"), table.get("baseline"), table.get("ally")
        measure = named("measure", table.get("measure", "edge"), ("edge", "lead", "harm"))
        return Gain(contest(setup, *bots, table.get("seat")), measure, where)
    limits = _pair("range", table["range"]) if "range" in table else None
    return Expression(
        setup, table[kind], sql.checked(f"`{kind}`", table[kind], empty, kind == "always", labels), where, limits
    )


def _region(table: Table, kind: str) -> tuple[float, float, bool]:
    given = [key for key in ("expect", "above", "below", "between") if key in table]
    if len(given) != 1 or (kind == "mean" and ("expect" in table or "margin" in table)):
        raise InputError(
            f"it needs exactly one of {'`expect`, ' * (kind == 'hero')}`above`, `below` and `between`, and `margin` "
            "only with `expect`."
        )
    if ("expect" in table) != ("margin" in table):
        raise InputError("`expect` and `margin` go together: say beforehand how large an edge would count.")
    if "between" in table:
        return *_pair("between", table["between"]), False
    key = "margin" if "expect" in table else given[0]
    line = _number(key, table[key])
    no_edge = "expect" in table and named("`expect`", table["expect"], ("edge", "no-edge")) == "no-edge"
    if key == "margin" and line < 0:
        raise InputError("`margin` cannot be negative.")
    return (-math.inf, line, no_edge) if no_edge or key == "below" else (line, math.inf, False)


def _test(name: str, table: Table, seed: object, plugins: tuple[PluginFile, ...]) -> Test:
    kinds = [kind for kind in KIND_KEYS if kind in table]
    if len(kinds) != 1:
        raise InputError(
            "it needs exactly one of `hero` (a way of playing), `always` (every game) and `mean` (an average)."
        )
    kind, own = kinds[0], KIND_KEYS[kinds[0]]
    foreign = {key for keys in KIND_KEYS.values() for key in keys if key not in own} | set(
        TEST_KEYS * (kind == "always")
    )
    for key in sorted(foreign & set(table)):
        raise InputError(f"`{key}` does not go with `{kind}`.")
    sides, versus = [_quantity(table, kind, seed, plugins)], _table("versus", table.get("versus", {}))
    if versus:
        sides.append(_quantity(_override(table, versus, (*SETUP_KEYS, *own), plugins), kind, seed, plugins))
        if sides[0].setups[0].unit != sides[1].setups[0].unit:
            raise InputError("`versus` cannot set deals against matches.")
    low, high, no_edge = (0.0, 0.0, False) if kind == "always" else _region(table, kind)
    budget, sample = (
        whole_number(f"`{key}`", table[key], 1, 10**15) if key in table else None for key in ("budget", "sample")
    )
    return Test(
        name=name,
        text=_typed(table, "text", ""),
        kind=kind,
        sides=tuple(sides),
        low=low,
        high=high,
        no_edge=no_edge,
        absolute=_typed(table, "absolute", False),
        in_deviations=named("scale", table.get("scale", "points"), ("points", "sd")) == "sd",
        budget=budget,
        sample=sample,
        aside=_typed(table, "aside", False),
        what=_typed(table, "what", ""),
        where=table.get("where", ""),
        versus=_label(versus),
    )


def _label(changes: Table) -> str:
    flat = {
        key: value
        for name, item in changes.items()
        for key, value in (item if isinstance(item, dict) else {name: item}).items()
    }
    return ",".join(
        f"{key}={'+'.join(map(str, value)) if isinstance(value, list) else show(value)}" for key, value in flat.items()
    )


def _varied(name: str, table: Table, plugins: tuple[PluginFile, ...]) -> list[tuple[str, Table]]:
    vary = dict(_table("vary", table.get("vary", {})))
    for key in [key for key in ("rules", "versus") if isinstance(vary.get(key), dict)]:
        vary |= {f"{key}.{inner}": values for inner, values in vary.pop(key).items()}
    if not all(isinstance(values, list) and values for values in vary.values()):
        raise InputError('`vary` takes lists of values, like vary = { ace = ["chain", "once"] }.')
    if math.prod(map(len, vary.values())) > MAX_PARTS:
        raise InputError(f"`vary` makes more than {MAX_PARTS} parts.")
    parts = []
    for values in product(*vary.values()):
        changes = dict(zip(vary, values, strict=True))
        against = {key[7:]: value for key, value in changes.items() if key.startswith("versus.")}
        own = {key: value for key, value in changes.items() if not key.startswith("versus.")}
        part = _override(table, own, PART_KEYS, plugins)
        if against:
            part["versus"] = _table("versus", part.get("versus", {})) | against
        parts.append((",".join(filter(None, (name, _label(changes).replace("rules.", "")))), part))
    return parts


def _claim(table: Table, file: str | None, seed: object, plugins: tuple[PluginFile, ...]) -> Claim:
    table = _known(table, CLAIM_KEYS)
    if not re.fullmatch(r"[^/\n]{1,100}", _typed(table, "id", "").strip()):
        raise InputError("it needs an `id` of up to 100 characters, without a slash.")
    shared, parts = {key: value for key, value in table.items() if key in PART_KEYS}, []
    if not isinstance(table.get("part", []), list):
        raise InputError("write each part under [[claim.part]].")
    for part in table.get("part", []):
        changes = dict(_table("part", part))
        if not isinstance(name := changes.pop("name", None), str):
            raise InputError("each part needs a `name`.")
        parts += _varied(name, _override(shared, changes, PART_KEYS, plugins), plugins)
    tests = tuple(_test(name, part, seed, plugins) for name, part in parts or _varied("", shared, plugins))
    if len({test.name for test in tests}) < len(tests) or all(test.aside for test in tests):
        raise InputError("its parts need different names, and one at least that is no `aside`.")
    return Claim(
        table["id"].strip(),
        _typed(table, "text", ""),
        _typed(table, "source", ""),
        _typed(table, "opinion", False),
        tests,
        file,
    )


def read_tables(path: PathLike) -> list[Table]:
    text = read_text(path, MAX_FILE).replace("\xa0", " ")
    try:
        data = _known(tomllib.loads(text), ("claim", "schema"))
    except tomllib.TOMLDecodeError as error:
        hint = " Use straight quotes around text." if re.search("=\\s*[“‘]", text) else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{path}: {error if isinstance(error, InputError) else 'it nests too deeply, or a number is too long.'}"
        ) from None
    if whole_number("`schema`", data.get("schema", SCHEMA), 1, 10**9) > SCHEMA:
        raise InputError(f"{path} has schema {data['schema']}, and this simcards reads {SCHEMA}. Upgrade simcards.")
    tables = [data["claim"]] if isinstance(data.get("claim"), dict) else data.get("claim")
    if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{path} holds no claim. Start each with [[claim]].")
    return tables


def built_in_tables() -> list[Table]:
    return [table for path in sorted(BUILT_IN.glob("*.toml")) for table in read_tables(path)]


def parse(tables: list[Table], file: str | None, seed: object, plugins: tuple[PluginFile, ...]) -> list[Claim]:
    claims: dict[str, Claim] = {}
    for place, table in enumerate(tables, 1):
        try:
            claim = _claim(table, file, seed, plugins)
            if claims.setdefault(claim.id, claim) is not claim:
                raise InputError("an earlier claim has the same id.")
        except InputError as error:
            name = brief(table["id"]) if "id" in table else f"number {place}"
            raise InputError(f"claim {name}{f' in {file}' if file else ''}: {error}") from None
    return list(claims.values())
