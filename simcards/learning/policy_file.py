"""A policy as a file: JSON, with the weights compressed and in Base64. docs/formats.md describes it."""

import base64
import hashlib
import json
import math
import zlib
from dataclasses import MISSING, asdict, fields, replace
from functools import lru_cache
from typing import Any

from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.engine.job import WHOLE_WIN
from simcards.learning.policy.observation import READINGS, DecisionSpec, FeatureSpec, FieldSpec
from simcards.learning.policy.trained import Policy, weights_shape
from simcards.learning.resources import SURVEYED, training_setup
from simcards.learning.survey import MOST_CHOICES, MOST_FIELDS
from simcards.model.fields import Kind, as_int64, layout
from simcards.model.game import Game, options_of
from simcards.model.options import Unit, show
from simcards.model.roles import LARGEST_COUNT
from simcards.model.steps import HEARD_SLOTS, WORDS_A_SLOT
from simcards.model.tricks import TrickGame
from simcards.runner.runner import Runner
from simcards.support.errors import InputError, brief
from simcards.support.files import read_text
from simcards.support.json_types import JsonObject, read_dataclass
from simcards.support.version import __version__

KIND, VERSION = "simcards policy", 2
LONGEST_FILE = 64 << 20  # characters
BYTES_A_WEIGHT = 2
LARGEST_SHIFT = 32
KEYS = {"decisions": "scenes"}  # where the file's name for a member of a spec is not ours
# The members that format 2 added. One that is absent is 0, and so adds no feature.
OPTIONAL = {member.name for member in fields(DecisionSpec) if member.default is not MISSING}
# Stored policies depend on these: the games of each unit that a digest of play covers.
RANDOM_GAMES, OWN_GAMES = {"deal": 50_000, "match": 500}, {"deal": 2000, "match": 200}
DIGESTED_WIN = 420  # and the parts in which it counts a win


class DamagedError(Exception):
    """The file is not as we write it."""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _play_digest(setup: Setup, policy: Policy | None = None) -> str:
    """Names how some games come out, at random or by a policy. Unlike a digest of code, this outlasts releases."""
    line_up = setup.with_bots([f"{LEARNED}:stored" if policy else "random"])
    games = (OWN_GAMES if policy else RANDOM_GAMES)[setup.unit]
    runner = Runner(line_up, {line_up.bots[0]: policy} if policy else {}, games=games, keeps_log=False)
    runner.play(SURVEYED, games)
    sums = runner.sums(games)
    scores, score_squares, wins, _ = map(list, zip(*sums.seats, strict=True))
    wins = [share * DIGESTED_WIN // WHOLE_WIN for share in wins]
    return _digest(repr([[sums.moves], scores, score_squares, wins]).encode())


def _members_as_json(members: list[tuple[str, Any]]) -> JsonObject:
    return {KEYS.get(name, name): value for name, value in members if name not in OPTIONAL or value}


def _spec_as_json(spec: FeatureSpec) -> JsonObject:
    return asdict(spec, dict_factory=_members_as_json)


def _checksum(policy: Policy) -> str:
    return _digest(json.dumps([_spec_as_json(policy.feature_spec), policy.mixes]).encode() + policy.weights)


def as_json(policy: Policy) -> JsonObject:
    """Gives the policy alone, which does not say what it is for."""
    weights = base64.b64encode(policy.packed_weights).decode()
    known: JsonObject = {"deals": policy.deals, "mixes": policy.mixes, "sight": _spec_as_json(policy.feature_spec)}
    return known | {"checksum": _checksum(policy), "weights": weights}


def as_file(setup: Setup, policy: Policy, seed: int, against: str | None) -> bytes:
    document: JsonObject = {"kind": KIND, "schema": VERSION, "simcards": __version__}
    document |= {"game": setup.game, "players": setup.players, "rules": dict(setup.rules), "unit": setup.unit}
    document |= {"random_play": _play_digest(setup), "aim": setup.aim, "seed": seed, "against": against}
    if policy.feature_spec.features:  # random play cannot show a change in these
        document["own_play"] = _play_digest(setup, policy)
    return json.dumps(document | as_json(policy)).encode() + b"\n"


def _member(holder: object, key: str, kind: type[Kind]) -> Kind:
    value = holder.get(key) if isinstance(holder, dict) else None
    if type(value) is not kind:
        raise DamagedError(f"`{key}` is missing or of the wrong kind")
    return value


def _is_sound(spec: FeatureSpec) -> bool:
    """Says whether a survey could have made the spec, so that each feature stays within its table."""
    read = [field for one in spec.decisions for field in one.fields + one.match_fields]
    has_room = all(
        0 <= one.words <= WORDS_A_SLOT * HEARD_SLOTS
        and 0 <= one.sealed_words <= WORDS_A_SLOT
        and len(one.fields + one.match_fields) <= MOST_FIELDS
        for one in spec.decisions
    )
    can_be_read = all(
        field.reading in READINGS
        and -LARGEST_COUNT <= field.low <= field.high <= LARGEST_COUNT
        and len(set(field.values)) == len(field.values) <= MOST_CHOICES
        and all(number == as_int64(number) for number in field.values)
        for field in read
    )
    are_int64s = all(number == as_int64(number) for number in spec.total_range)
    return has_room and can_be_read and are_int64s and 0 <= spec.score_shift <= LARGEST_SHIFT


def from_json(stored: object) -> Policy:
    sight, mixes = _member(stored, "sight", dict), _member(stored, "mixes", bool)
    try:
        spec = read_dataclass(FeatureSpec, sight | {"decisions": sight.get(KEYS["decisions"])})
    except ValueError as error:
        raise DamagedError(f"its `sight` cannot be read: {error}") from None
    try:
        policy = Policy(spec, base64.b64decode(_member(stored, "weights", str)), mixes, _member(stored, "deals", int))
        checksum = _checksum(policy)
    except (zlib.error, ValueError):
        raise DamagedError("its weights cannot be read") from None
    if checksum != _member(stored, "checksum", str):
        raise DamagedError("it does not match its checksum")
    if not _is_sound(spec):
        raise DamagedError("its `sight` makes no sense")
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
    if (version := _member(document, "schema", int)) not in range(1, VERSION + 1):
        raise InputError(f"{path} has format {version}, and this simcards reads up to {VERSION}. Upgrade simcards.")
    return document


def _trained_for(path: str, document: dict[str, object], setup: Setup) -> Setup:
    """Gives the policy's training set-up, which may differ from `setup` only in being for deals and not matches, or
    the reverse. An option that the file does not know of is newer than the file, and had its default then."""
    game, players = _member(document, "game", str), _member(document, "players", int)
    if game != setup.game:
        raise InputError(f"{path} is a policy for {brief(game)}, not for {setup.game}.")
    if players != setup.players:
        raise InputError(f"{path} is a policy for {players} players, not for {setup.players}.")
    options, stored = options_of(setup.definition.game), _member(document, "rules", dict)
    unit: Unit = "match" if document.get("unit") == "match" else "deal"
    rules = {name: option.parse(name, stored.get(name, option.default)) for name, option in options.items()}
    for name, value in setup.rules:
        matters = options[name].only is None or options[name].strict or options[name].only == unit == setup.unit
        if matters and rules[name] != value:
            raise InputError(f"{path} is a policy for {name}={show(rules[name])}, not for {name}={show(value)}.")
    return training_setup(replace(setup, unit=unit, rules=tuple(rules.items())))


def _is_public(game: type[Game], field: FieldSpec) -> bool:
    declared = layout(game).fields.get(field.name)
    if declared is None or declared.secret or declared.by_seat != field.by_seat:
        return False
    return field.place == -1 if declared.by_seat or declared.size is None else 0 <= field.place < declared.size


def _misfit(setup: Setup, policy: Policy, document: dict[str, object]) -> str | None:
    """Says how the game has changed since the policy was trained. Each test may assume that the earlier ones passed."""
    game, spec = setup.definition.game, policy.feature_spec
    if spec.features != tuple((one.name, one.values) for one in setup.definition.features):
        return "has other features"
    read = [field for one in spec.decisions for field in one.fields + one.match_fields]
    if lost := [field.name for field in read if not _is_public(game, field)]:
        return f"lacks the public field {brief(lost[0])}"
    has_shape = (
        spec.players == setup.players
        and [one.decision for one in spec.decisions] == [kind.name for kind in game.decisions if not kind.chance]
        and (issubclass(game, TrickGame) or not any(one.tricks or one.tricks_score for one in spec.decisions))
        and len(policy.weights) == BYTES_A_WEIGHT * math.prod(weights_shape(setup, spec))
    )
    if not has_shape:
        return "has decisions or cards that its weights do not fit"
    if document.get("random_play") != _play_digest(setup):
        return "plays or scores otherwise"
    if "own_play" in document and document["own_play"] != _play_digest(setup, policy):
        return "has features that give other values"
    return None


@lru_cache(maxsize=16)
def _policy_in(path: str, text: str, setup: Setup) -> Policy:
    document = _document(path, text)
    trained_for, policy = _trained_for(path, document, setup), from_json(document)
    if change := _misfit(trained_for, policy, document):
        raise InputError(f"{path} was learned under other rules: {setup.game} now {change}. Learn it again.")
    return policy


def read_policy(path: str, setup: Setup) -> Policy:
    """Reads the file anew, and refuses one that is damaged, or is for another game or other rules."""
    try:
        return _policy_in(path, read_text(path, LONGEST_FILE), setup)
    except DamagedError as error:
        raise InputError(f"the policy {path} is damaged: {error}.") from None
