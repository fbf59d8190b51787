"""A policy as a file: JSON, with the weights compressed and in Base64. docs/formats.md describes it."""

import base64
import binascii
import hashlib
import json
import zlib
from dataclasses import asdict, replace
from functools import lru_cache
from typing import TypeVar

from simcards.catalog.setup import Setup
from simcards.compiler.vectors import BYTES, SHORT
from simcards.learning.policy import sight as readings
from simcards.learning.policy.sight import Scene, Sight, Watched
from simcards.learning.resources import subject_of
from simcards.learning.survey import MOST_CHOICES, MOST_FIELDS, random_play_digest
from simcards.learning.trained import Policy, vectors_in
from simcards.model.fields import layout
from simcards.model.game import options_of
from simcards.model.options import Unit, show
from simcards.model.roles import LARGEST_COUNT
from simcards.support.errors import InputError, brief
from simcards.support.files import read_text
from simcards.support.json_types import JsonObject
from simcards.support.version import __version__

KIND, VERSION = "simcards policy", 1
LONGEST_FILE = 64 << 20  # characters
MOST_WEIGHT_BYTES = 1 << 28
LARGEST_SHIFT = 32

Kind = TypeVar("Kind")


class DamagedError(Exception):
    """The file is not as we write it."""


def _checksum(policy: Policy) -> str:
    return hashlib.sha256(json.dumps([asdict(policy.sight), policy.mixes]).encode() + policy.weights).hexdigest()[:16]


def as_json(policy: Policy) -> JsonObject:
    """The policy alone, which does not say what it is for."""
    weights = base64.b64encode(zlib.compress(policy.weights, 1)).decode()
    known: JsonObject = {"deals": policy.deals, "mixes": policy.mixes, "sight": asdict(policy.sight)}
    return known | {"checksum": _checksum(policy), "weights": weights}


def as_file(subject: Setup, policy: Policy, seed: int, against: str | None) -> bytes:
    document: JsonObject = {"kind": KIND, "schema": VERSION, "simcards": __version__}
    document |= {"game": subject.game, "players": subject.players, "rules": dict(subject.rules), "unit": subject.unit}
    document |= {"random_play": random_play_digest(subject), "seed": seed, "against": against}
    return json.dumps(document | as_json(policy)).encode() + b"\n"


def _member(holder: object, key: str, kind: type[Kind]) -> Kind:
    value = holder.get(key) if isinstance(holder, dict) else None
    if type(value) is not kind:
        raise DamagedError(f"`{key}` is missing or of the wrong kind")
    return value


def _whole_numbers(holder: object, key: str) -> tuple[int, ...]:
    numbers = _member(holder, key, list)
    if not all(type(number) is int and abs(number) < 1 << 63 for number in numbers):
        raise DamagedError(f"`{key}` must be whole numbers")
    return tuple(numbers)


def _watched(stored: object) -> Watched:
    place, low, high = (_member(stored, key, int) for key in ("place", "low", "high"))
    name, reading = _member(stored, "name", str), _member(stored, "reading", str)
    values = _whole_numbers(stored, "values")
    if reading not in readings.READINGS or not -LARGEST_COUNT <= low <= high <= LARGEST_COUNT or values[MOST_CHOICES:]:
        raise DamagedError(f"the field {brief(name)} is read in no known way")
    return Watched(name, reading, _member(stored, "by_seat", bool), place, low, high, values)


def _scene(stored: object) -> Scene:
    fields = tuple(map(_watched, _member(stored, "fields", list)[:MOST_FIELDS]))
    switches = {name: _member(stored, name, bool) for name, kind in Scene.__annotations__.items() if kind is bool}
    return Scene(_member(stored, "decision", str), fields, **switches)


def _sight(stored: object) -> Sight:
    shift, totals = _member(stored, "score_shift", int), _whole_numbers(stored, "total_range")
    if len(totals) != 2 or not 0 <= shift <= LARGEST_SHIFT:
        raise DamagedError("its ranges make no sense")
    features = tuple(tuple(pair) if isinstance(pair, list) else pair for pair in _member(stored, "features", list))
    scenes = tuple(map(_scene, _member(stored, "scenes", list)))
    return Sight(_member(stored, "players", int), scenes, shift, (totals[0], totals[1]), features)


def from_json(stored: object) -> Policy:
    try:
        packed = base64.b64decode(_member(stored, "weights", str))
        weights = zlib.decompressobj().decompress(packed, MOST_WEIGHT_BYTES)
    except (binascii.Error, zlib.error, ValueError):
        raise DamagedError("its weights cannot be read") from None
    sight = _sight(_member(stored, "sight", dict))
    policy = Policy(sight, weights, _member(stored, "mixes", bool), _member(stored, "deals", int))
    if _checksum(policy) != _member(stored, "checksum", str):
        raise DamagedError("it does not match its checksum")
    return policy


def _document(path: str, text: str) -> dict[str, object]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        if KIND in text[: 2 * len(KIND)]:
            raise DamagedError("it is cut short, or is no longer JSON") from None
        document = None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise InputError(f"{path} is not a policy. Make one with `simcards learn GAME --out FILE`.")
    if _member(document, "schema", int) != VERSION:
        raise InputError(
            f"{path} has format {document['schema']}, and this simcards reads {VERSION}. Upgrade simcards."
        )
    return document


def _trained_for(path: str, document: dict[str, object], subject: Setup) -> Setup:
    """The set-up that it learned. It may differ from `subject` only in being for deals and not matches, or the reverse.
    An option that the file does not know of is newer than the file, and had its default then."""
    game, players = _member(document, "game", str), _member(document, "players", int)
    if game != subject.game:
        raise InputError(f"{path} is a policy for {brief(game)}, not for {subject.game}.")
    if players != subject.players:
        raise InputError(f"{path} is a policy for {players} players, not for {subject.players}.")
    options, stored = options_of(subject.definition.game), _member(document, "rules", dict)
    unit: Unit = "match" if document.get("unit") == "match" else "deal"
    rules = {name: option.parse(name, stored.get(name, option.default)) for name, option in options.items()}
    for name, value in subject.rules:
        matters = options[name].only is None or options[name].strict or options[name].only == unit == subject.unit
        if matters and rules[name] != value:
            raise InputError(f"{path} is a policy for {name}={show(rules[name])}, not for {name}={show(value)}.")
    return subject_of(replace(subject, unit=unit, rules=tuple(rules.items())))


def _fits(subject: Setup, policy: Policy) -> bool:
    """Whether the game still has the decisions, public fields and features that the policy looks at."""
    game, sight = subject.definition.game, policy.sight
    fields = layout(game).fields

    def is_there(one: Watched) -> bool:
        spec = fields.get(one.name)
        if spec is None or spec.secret or spec.by_seat != one.by_seat:
            return False
        return one.place == -1 if spec.by_seat or spec.size is None else 0 <= one.place < spec.size

    return (
        sight.players == subject.players
        and [scene.decision for scene in sight.scenes] == [kind.name for kind in game.decisions if not kind.chance]
        and sight.features == tuple((one.name, one.values) for one in subject.definition.features)
        and all(is_there(one) for scene in sight.scenes for one in scene.fields)
        and (hasattr(game, "laid") or not any(scene.tricks or scene.tricks_score for scene in sight.scenes))
        and len(policy.weights) == BYTES[SHORT] * vectors_in(subject, sight)
    )


@lru_cache(maxsize=16)
def _policy_in(path: str, text: str, subject: Setup) -> Policy:
    document = _document(path, text)
    trained_for, policy = _trained_for(path, document, subject), from_json(document)
    if not _fits(subject, policy) or document.get("random_play") != random_play_digest(trained_for):
        raise InputError(f"{path} was learned under other rules: the code of {subject.game} differs. Learn it again.")
    return policy


def read_policy(path: str, subject: Setup) -> Policy:
    """Refuses a file that is damaged, or is for another game or other rules."""
    try:
        return _policy_in(path, read_text(path, LONGEST_FILE), subject)
    except DamagedError as error:
        raise InputError(f"the policy {path} is damaged: {error}.") from None
