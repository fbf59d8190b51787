"""Watches some random play, always the same, to find what there is to see in a set-up and how much work a deal is."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from simcards.catalog.setup import Setup
from simcards.compiler.words import code_of
from simcards.engine.job import GAME, LANE, Lane
from simcards.learning.bookkeeping import bookkeeping, read_by
from simcards.learning.policy import sight as readings
from simcards.learning.policy.position_features import SCORES
from simcards.learning.policy.sight import Scene, Sight, Watched
from simcards.learning.resources import SURVEYED
from simcards.learning.watcher import Watcher
from simcards.model import roles
from simcards.model.decisions import STOP
from simcards.model.fields import is_annotated, layout
from simcards.model.game import Game
from simcards.model.hidden import HiddenCards
from simcards.model.tricks import TrickGame
from simcards.runner.runner import Runner
from simcards.support.arrays import Int64s

MOST_POSITIONS = 20_000
DIGEST_DEALS, DIGEST_MATCHES = 50_000, 500  # stored policies depend on these
MOST_CHOICES = 32
MOST_SHOWN = 5  # cards
MOST_FIELDS, MOST_SHOWN_FIELDS = 24, 4  # that are watched at one kind of decision; those declared first are taken


TAKING_RULES, SCORING_RULES = ("beats", "lay", "complete_trick"), ("tally", "score", "collect", "settle")


@dataclass(frozen=True)
class Positions:
    """The game's memory wherever a seat had a choice: a row for each position."""

    game: Game
    memory: Int64s
    legal: Int64s
    deals: int

    def at(self, decision: str) -> "Positions":
        """Those of one kind of decision."""
        chosen = self.memory[:, GAME.decision] == code_of(decision)
        return Positions(self.game, self.memory[chosen], self.legal[chosen], self.deals)

    def values(self, name: str) -> Int64s:
        """Of a field: a column for each seat or place."""
        shape = layout(type(self.game))
        span = shape.span(name)
        return self.memory[:, span[: self.game.players] if shape.fields[name].by_seat else span]

    def own(self, name: str) -> Int64s:
        """Of a field for each seat: that of the seat to move."""
        return self.values(name)[np.arange(len(self.memory)), self.memory[:, GAME.turn]]


class _Surveyor(Watcher):
    def __init__(self, subject: Setup) -> None:
        super().__init__(subject, MOST_POSITIONS)
        self.memories, self.legals, self.deals = list[Int64s](), list[int](), set[tuple[int, int]]()

    def choose(self, at_random: int) -> int:
        lane, game = self.runner.lanes[:, 0], self.runner.game[:, 0]
        self.memories.append(game.copy())
        self.legals.append(lane[LANE.legal])
        self.deals.add((lane[LANE.index], game[GAME.deals]))
        return at_random


@lru_cache(maxsize=8)
def positions_of(subject: Setup) -> Positions:
    surveyor = _Surveyor(subject)
    surveyor.watch()
    memory = np.array(surveyor.memories, dtype=np.int64).reshape(-1, layout(subject.definition.game).size)
    return Positions(subject.new_game(), memory, np.array(surveyor.legals, dtype=np.int64), len(surveyor.deals))


def _varies(values: Int64s) -> bool:
    return values.size > 0 and bool(values.min() != values.max())


def _holds_cards(game: Game, name: str, values: Int64s) -> bool:
    kind = type(game)
    spec = layout(kind).fields[name]
    if roles.is_declared_cards(kind, name):
        return True
    all_cards = roles.pack_of(kind).all | STOP
    return values.max() > roles.LARGEST_COUNT and not (values & ~all_cards).any() and not spec.labels


def _card_readings(seen: Positions, cards: Int64s) -> Iterator[str]:
    cards = cards & seen.game.cards
    is_live, is_few = (cards & ~seen.memory[:, GAME.played]).any(), np.bitwise_count(cards).max() <= MOST_SHOWN
    if is_live:
        yield readings.LIVE
    if is_few and _varies(cards):
        yield readings.SHOWN
    elif not is_live and _varies(cards):
        yield readings.GATHERED


def _ways_to_read(seen: Positions, name: str, place: int, values: Int64s) -> Iterator[Watched]:
    kind = type(seen.game)
    by_seat = layout(kind).fields[name].by_seat
    if _holds_cards(seen.game, name, values):
        for reading in _card_readings(seen, seen.own(name) if by_seat else values[:, 0]):
            yield Watched(name, reading, by_seat, place)
        return
    if not _varies(values):
        return
    low, high, distinct = int(values.min()), int(values.max()), np.unique(values).tolist()
    if high > roles.LARGEST_COUNT and len(distinct) <= MOST_CHOICES:
        yield Watched(name, readings.CHOICE, by_seat, place, values=tuple(distinct))
    elif is_annotated(kind, name, "Seats") or layout(kind).fields[name].role == roles.SITTING_OUT:
        yield Watched(name, readings.SEATS, by_seat, place)
    elif is_annotated(kind, name, "Seat"):
        yield Watched(name, readings.SEAT, by_seat, place)
    else:
        room = (high - low) // 2  # good players may go further than random ones
        low, high = max(low - room if low < 0 else low, -roles.LARGEST_COUNT), min(high + room, roles.LARGEST_COUNT)
        yield Watched(name, readings.NUMBER, by_seat, place, low, max(high, low))
        if not by_seat and distinct[0] >= -1 and distinct[-1] == seen.game.players - 1 > 1:  # it may be a seat
            yield Watched(name, readings.SEAT, by_seat, place)


def _field_names(game: Game, tricks: bool) -> list[str]:
    """The game's own public fields, and those of the contract that have no features of their own."""
    kind = type(game)
    general = layout(TrickGame if issubclass(kind, TrickGame) else Game).fields
    own = [name for name, spec in layout(kind).fields.items() if name not in general and not (spec.secret or spec.talk)]
    own = [name for name in own if not layout(kind).fields[name].fixed_sides and name not in bookkeeping(kind)]
    return [*own, *(["deals", "totals"] if game.in_match else []), *([] if tricks else ["tricks"])]


def _watched(seen: Positions, tricks: bool) -> tuple[Watched, ...]:
    found: list[Watched] = []
    for name in _field_names(seen.game, tricks) if len(seen.memory) else ():
        spec, values = layout(type(seen.game)).fields[name], seen.values(name)
        if spec.size is None or spec.by_seat:
            found += _ways_to_read(seen, name, -1, values)
        else:
            for place in range(spec.size):
                found += _ways_to_read(seen, name, place, values[:, place : place + 1])
    too_many = [field for field in found if field.reading == readings.SHOWN][MOST_SHOWN_FIELDS:]
    return tuple(field for field in found if field not in too_many)[:MOST_FIELDS]


def _scene(seen: Positions, decision: str) -> Scene:
    kind = type(seen.game)
    sizes = np.bitwise_count(seen.values("hands"))
    tricks = isinstance(seen.game, TrickGame) and bool(seen.values("laid").any())
    return Scene(
        decision,
        _watched(seen, tricks),
        tricks=tricks,
        odd_tricks=tricks and any(getattr(kind, rule) is not getattr(TrickGame, rule) for rule in TAKING_RULES),
        tricks_score=tricks and "tricks" in read_by(kind, SCORING_RULES),
        shedding=bool((sizes.max(axis=1) - sizes.min(axis=1) > 1).any()) if tricks else _varies(sizes),
        stock=_varies(np.bitwise_count(seen.values("undealt"))),
        remembers=_remembers(seen),
    )


def _remembers(seen: Positions) -> bool:
    if not isinstance(seen.game, HiddenCards):
        return False
    fields = layout(type(seen.game)).fields
    known = [seen.own(name) for name, spec in fields.items() if spec.role == roles.PRIVATE_PILE or name == "_seen"]
    return any((cards & ~seen.own("hands") & ~seen.memory[:, GAME.played]).any() for cards in known)


def sight_of(subject: Setup) -> Sight:
    seen, (low, high) = positions_of(subject), subject.score_range()
    decisions = [kind.name for kind in seen.game.decisions if not kind.chance]
    totals = seen.values("totals")
    return Sight(
        subject.players,
        tuple(_scene(seen.at(name), name) for name in decisions),
        score_shift=(int(min(max(high, -low), roles.LARGEST_COUNT)) // (8 * SCORES)).bit_length(),
        total_range=(int(totals.min()), int(totals.max())) if totals.size else (0, 0),
        features=tuple((one.name, one.values) for one in subject.definition.features),
    )


@lru_cache(maxsize=64)
def random_play_digest(subject: Setup) -> str:
    """A name for how the rules behave. Unlike one for their code it outlasts releases, as a seed's random play does."""
    runner = Runner(replace(subject, lanes=False), {})
    runner.play(SURVEYED, DIGEST_MATCHES if subject.in_match else DIGEST_DEALS)
    spans = [layout(Lane).span(name) for name in ("move_sum", "score_sums", "score_squares", "win_sums")]
    sums = [runner.lanes[span[: subject.players], 0].tolist() for span in spans]
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:16]
