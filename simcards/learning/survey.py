"""Makes a set-up's feature spec, by watching some random play that is always the same."""

import ctypes
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from simcards.catalog.setup import Setup
from simcards.compiler.backend.simd import INT64_MAX, INT64_MIN
from simcards.compiler.frontend.values import code_of
from simcards.engine.blocks import Block
from simcards.engine.job import GAME, LANE
from simcards.engine.kernel import ROUTINE_TYPE
from simcards.engine.policy_state import PolicyState
from simcards.engine.secrecy import DEAL_RULES, attributes_read
from simcards.learning.policy import observation as readings
from simcards.learning.policy.layout import is_mixed
from simcards.learning.policy.observation import DecisionSpec, FeatureSpec, FieldSpec
from simcards.learning.policy.position_features import SCORES
from simcards.learning.resources import SURVEYED, deals_of
from simcards.model import rng, roles
from simcards.model.decisions import Moves
from simcards.model.fields import by_class, is_annotated, join_halves, layout
from simcards.model.game import Game
from simcards.model.places import HiddenCards
from simcards.model.scanning import functions_reached, names_used
from simcards.model.steps import HEARD_SLOTS, WORD_BITS, WORD_SLOTS
from simcards.model.tricks import TrickGame
from simcards.runner.runner import Runner, StoppedError, stoppable_pool
from simcards.support.arrays import Int64s

GAMES, MOST_POSITIONS = 2000, 20_000  # that are watched
MOST_CHOICES = 32  # the values of a field that is read as a choice
MOST_SHOWN = 5  # cards
MOST_FIELDS, MOST_SHOWN_FIELDS = 24, 4  # that are read at one kind of decision; those declared first are taken

MATCH_RULES = ("settle", "next_dealer", "match_succeeded")
STATISTICS_RULES = ("note_facts", "fits")
TAKING_RULES, SCORING_RULES = ("beats", "lay", "complete_trick"), ("tally", "score", "succeeded", "collect", "settle")

WATCHER = "learned:watcher"


class _Callback:
    """A stand-in for a policy, for whose moves the engine calls a Python function."""

    def __init__(self, choose: Callable[..., int]) -> None:
        self._routine = ROUTINE_TYPE(choose)

    def buffers(self, setup: Setup) -> Block:
        return Block(PolicyState, routine=ctypes.cast(self._routine, ctypes.c_void_p).value or 0)


def watch(setup: Setup, enough: int, look: Callable[[Runner], Moves | None], bot: str = WATCHER) -> None:
    """Plays the same games each time, and calls `look` at up to `enough` choices. Unless it gives a move, a random one
    is made. A trained `bot` may be seated, for its talk."""
    positions, failures, pack = count(1), list[Exception](), setup.pack

    def choose(*addresses: int) -> int:
        number, lane = next(positions), runner.lanes.by_lane[0]
        lane[LANE.asks_policy] = False
        move = rng.pick(runner.lanes["legal"], rng.random_bits_at(0, 0, number))
        try:
            move = look(runner) or move  # noqa: F821
        except Exception as error:  # it cannot be raised through compiled code
            failures.append(error)
        lane[LANE.move :][: pack.int64s] = pack.as_int64s(move)
        runner.stop[0] |= number >= enough or bool(failures)
        return 0

    callback = _Callback(choose)  # which must outlive the run
    runner = Runner(replace(setup, lanes=False).with_bots([bot]), {bot: callback})
    with stoppable_pool(1, runner.stop) as pool, suppress(StoppedError):  # in this thread, it would swallow Ctrl-C
        pool.submit(runner.play, SURVEYED, GAMES).result()
    del look  # or all that it has collected would wait for the garbage collector, since the callback is in a cycle
    if failures:
        raise failures[0]


def _read_by(game: type[Game], *rules: str) -> set[str]:
    """Gives the attributes that these rules read, themselves or through others."""
    return {name for rule in functions_reached(game, *rules) for name in attributes_read(rule)}


class SourceFacts(NamedTuple):
    """What the survey takes from the text of the rules, which can change while the compiled code does not."""

    statistics: list[str]  # fields that no rule of play reads. A policy is faster, and no weaker, without them.
    for_matches: list[str]  # fields that last a match, and that no rule of a single deal reads
    odd_tricks: bool  # these two are as in `DecisionSpec`
    tricks_score: bool


@by_class
def source_facts(game: type[Game]) -> SourceFacts:
    """Reads the rules' text. A field for each seat is never a statistic, since it may tell of that hand."""
    in_a_deal, in_a_match = _read_by(game, *DEAL_RULES), _read_by(game, *MATCH_RULES)
    afterwards = {name for rule in functions_reached(game, *STATISTICS_RULES) for name in names_used(rule)}
    unread = {name: spec for name, spec in layout(game).fields.items() if name not in in_a_deal}
    plain = [name for name, spec in unread.items() if not (spec.by_seat or spec.labels or spec.role)]
    return SourceFacts(
        statistics=[name for name in plain if (unread[name].fact or name in afterwards) and name not in in_a_match],
        for_matches=[name for name, spec in unread.items() if spec.lasts_match],
        odd_tricks=any(getattr(game, rule, None) is not getattr(TrickGame, rule) for rule in TAKING_RULES),
        tricks_score="tricks" in _read_by(game, *SCORING_RULES),
    )


@dataclass(frozen=True)
class Positions:
    """The game's memory wherever a seat had a choice, with a row for each position."""

    game: Game
    memory: Int64s
    legal: Int64s
    words: Int64s  # see `note_word`
    deals: int

    def at(self, decision: str) -> "Positions":
        """Gives the positions of one kind of decision."""
        chosen = self.memory[:, GAME.decision] == code_of(decision)
        return Positions(self.game, self.memory[chosen], self.legal[chosen], self.words[chosen], self.deals)

    def values(self, name: str) -> Int64s:
        """Gives a field's values, with a column for each seat or place. For a big pack they are Python's integers."""
        shape = layout(type(self.game))
        slots, cells = self.slots(name), len(shape.cells(name))
        values = slots[:, :cells]
        if name in shape.wide and roles.pack_of(type(self.game)).is_big:
            values = np.asarray(np.frompyfunc(join_halves, 2, 1)(values, slots[:, cells:]))
        return values[:, : self.game.players] if shape.fields[name].by_seat else values

    def slots(self, name: str) -> Int64s:
        return self.memory[:, layout(type(self.game)).span(name)]

    @property
    def played(self) -> Int64s:
        return self.values("played")[:, 0]

    def own(self, name: str) -> Int64s:
        """Gives the value of the seat to move, in a field for each seat."""
        return self.values(name)[np.arange(len(self.memory)), self.memory[:, GAME.turn]]


def positions_of(setup: Setup, bot: str = WATCHER) -> Positions:
    """The play is random, so all training seeds share it."""
    return surveyed_positions(replace(setup, training_seed=0), bot)


@lru_cache(maxsize=2)  # those of deals and of matches. Each takes up to 30 MB.
def surveyed_positions(setup: Setup, bot: str) -> Positions:
    memories, legals, words, deals = [], [], [], set()

    def note(runner: Runner) -> None:
        lane, game = runner.lanes.by_lane[0], runner.game.by_lane[0]
        memories.append(game.copy())
        legals.append(runner.lanes["legal"])
        words.append(lane[LANE.words :][:WORD_SLOTS].copy())
        deals.add((lane[LANE.index], game[GAME.deals]))

    watch(setup, MOST_POSITIONS, note, bot)
    memory = np.array(memories, np.int64).reshape(-1, layout(setup.definition.game).size)
    said = np.array(words, np.int64).reshape(-1, WORD_SLOTS)
    return Positions(
        setup.new_game(), memory, np.array(legals, object if setup.pack.is_big else np.int64), said, len(deals)
    )


def mixed_choices(setup: Setup) -> tuple[float, float]:
    """Gives the number of choices in a deal that are at mixed decisions, and their share of all choices."""
    seen = positions_of(setup)
    mixed = sum(len(seen.at(kind.name).legal) for kind in seen.game.decisions if is_mixed(kind))
    return mixed / max(seen.deals, 1), mixed / max(len(seen.legal), 1)


def _varies(values: Int64s) -> bool:
    return values.size > 0 and bool(values.min() != values.max())


def _holds_cards(game: Game, name: str, values: Int64s) -> bool:
    kind = type(game)
    spec = layout(kind).fields[name]
    if roles.is_declared_cards(kind, name):
        return True
    all_cards = roles.pack_of(kind).all | roles.pack_of(kind).stop
    return values.max() > roles.LARGEST_COUNT and not (values & ~all_cards).any() and not spec.labels


def _card_readings(seen: Positions, cards: Int64s) -> Iterator[str]:
    cards = cards & seen.game.cards
    is_live, is_few = (cards & ~seen.played).any(), np.bitwise_count(cards).max() <= MOST_SHOWN
    if is_live:
        yield readings.LIVE
    if is_few and _varies(cards):
        yield readings.SHOWN
    elif not is_live and _varies(cards):
        yield readings.GATHERED


def _ways_to_read(seen: Positions, name: str, place: int, values: Int64s) -> Iterator[FieldSpec]:
    kind = type(seen.game)
    by_seat = layout(kind).fields[name].by_seat
    if _holds_cards(seen.game, name, values):
        for reading in _card_readings(seen, seen.own(name) if by_seat else values[:, 0]):
            yield FieldSpec(name, reading, by_seat, place)
        return
    if not _varies(values):
        return
    low, high, distinct = int(values.min()), int(values.max()), np.unique(values).tolist()
    if roles.LARGEST_COUNT < high <= INT64_MAX and low >= INT64_MIN and len(distinct) <= MOST_CHOICES:
        yield FieldSpec(name, readings.CHOICE, by_seat, place, values=tuple(distinct))
    elif is_annotated(kind, name, "Seats") or layout(kind).fields[name].role == roles.SITTING_OUT:
        yield FieldSpec(name, readings.SEATS, by_seat, place)
    elif is_annotated(kind, name, "Seat"):
        yield FieldSpec(name, readings.SEAT, by_seat, place)
    else:
        room = (high - low) // 2  # good players may go further than random ones
        low, high = max(low - room if low < 0 else low, -roles.LARGEST_COUNT), min(high + room, roles.LARGEST_COUNT)
        yield FieldSpec(name, readings.NUMBER, by_seat, place, low, max(high, low))
        if not by_seat and distinct[0] >= -1 and distinct[-1] == seen.game.players - 1 > 1:  # it may be a seat
            yield FieldSpec(name, readings.SEAT, by_seat, place)


def _field_names(game: Game, tricks: bool) -> list[str]:
    """Gives the game's own public fields, and those of every game that have no features of their own."""
    kind = type(game)
    general = layout(TrickGame if issubclass(kind, TrickGame) else Game).fields
    facts = source_facts(kind)
    left_out = {*general, "_laid_by", *facts.statistics, *([] if game.in_match else facts.for_matches)}
    public = [name for name, spec in layout(kind).fields.items() if not (spec.secret or spec.talk or spec.fixed_sides)]
    own = [name for name in public if name not in left_out]
    return [*own, *(["deals", "totals"] if game.in_match else []), *([] if tricks else ["tricks"])]


def _field_specs(seen: Positions, names: list[str]) -> tuple[FieldSpec, ...]:
    found: list[FieldSpec] = []
    for name in names if len(seen.memory) else ():
        spec, values = layout(type(seen.game)).fields[name], seen.values(name)
        if spec.size is None or spec.by_seat:
            found += _ways_to_read(seen, name, -1, values)
        else:
            for place in range(spec.size):
                found += _ways_to_read(seen, name, place, values[:, place : place + 1])
    too_many = [field for field in found if field.reading == readings.SHOWN][MOST_SHOWN_FIELDS:]
    return tuple(field for field in found if field not in too_many)[:MOST_FIELDS]


def _words_to_read(seen: Positions, fields: tuple[FieldSpec, ...], slots: Int64s) -> int:
    """Counts the most words that these slots hold. It gives 0 if the fields tell them, as is so of bids that the rules
    keep: then no two positions with the same fields have different words."""
    told = np.hstack([seen.slots(name) for name in ("turn", "dealer", *(field.name for field in fields))])
    if not slots.any() or len(np.unique(told, axis=0)) == len(np.unique(np.hstack([told, slots]), axis=0)):
        return 0
    in_use = np.bitwise_or.reduce(slots).tolist()
    return sum(math.ceil(slot.bit_length() / WORD_BITS) for slot in in_use)


def _decision_spec(seen: Positions, decision: str) -> DecisionSpec:
    facts = source_facts(type(seen.game))
    sizes = np.bitwise_count(seen.values("hands"))
    tricks = isinstance(seen.game, TrickGame) and bool(seen.values("laid").any())
    fields = _field_specs(seen, _field_names(seen.game, tricks))
    own_words = np.take_along_axis(seen.words, HEARD_SLOTS + seen.values("turn"), axis=1)
    return DecisionSpec(
        decision,
        fields,
        tricks=tricks,
        odd_tricks=tricks and facts.odd_tricks,
        tricks_score=tricks and facts.tricks_score,
        shedding=bool((sizes.max(axis=1) - sizes.min(axis=1) > 1).any()) if tricks else _varies(sizes),
        stock=_varies(np.bitwise_count(seen.values("undealt"))),
        remembers=_remembers(seen),
        extended=True,
        words=_words_to_read(seen, fields, seen.words[:, :HEARD_SLOTS]),
        sealed_words=_words_to_read(seen, fields, own_words),
    )


def _remembers(seen: Positions) -> bool:
    if not isinstance(seen.game, HiddenCards):
        return False
    fields = layout(type(seen.game)).fields
    known = [seen.own(name) for name, spec in fields.items() if spec.role == roles.PRIVATE_PILE or name == "_seen"]
    return any((cards & ~seen.own("hands") & ~seen.played).any() for cards in known)


def _for_matches(seen: Positions, of_deals: DecisionSpec) -> DecisionSpec:
    """Adds the fields that vary only in matches, or that vary much more there."""
    known = {(field.name, field.place, field.reading): field for field in of_deals.fields}

    def is_new(field: FieldSpec) -> bool:
        old = known.get((field.name, field.place, field.reading))
        return not old or field.high - field.low > 2 * (old.high - old.low) or bool({*field.values} - {*old.values})

    added = tuple(filter(is_new, _field_specs(seen, _field_names(seen.game, of_deals.tricks))))
    return replace(of_deals, match_fields=added[: MOST_FIELDS - len(of_deals.fields)])


def with_talk(spec: FeatureSpec, setup: Setup, bot: str) -> FeatureSpec:
    """Adds to a spec for single deals the fields that a trained bot's talk sets."""
    seen = positions_of(setup, bot)
    talk = [name for name, field in layout(type(seen.game)).fields.items() if field.talk]
    decisions = [
        replace(one, match_fields=_field_specs(seen.at(one.decision), talk)[: MOST_FIELDS - len(one.fields)])
        for one in spec.decisions
    ]
    return replace(spec, decisions=tuple(decisions))


def feature_spec_of(setup: Setup) -> FeatureSpec:
    """Gives a set-up's spec. That for matches extends that for single deals, at each decision that they have."""
    seen, (low, high) = positions_of(setup), setup.score_range()
    names = [kind.name for kind in seen.game.decisions if not kind.chance]
    decisions = [_decision_spec(seen.at(name), name) for name in names]
    if setup.in_match:
        deals = positions_of(deals_of(setup))
        for number, name in enumerate(names):
            if len(deals.at(name).legal):
                decisions[number] = _for_matches(seen.at(name), _decision_spec(deals.at(name), name))
    totals = seen.values("totals")
    return FeatureSpec(
        setup.players,
        tuple(decisions),
        score_shift=(int(min(max(high, -low), roles.LARGEST_COUNT)) // (8 * SCORES)).bit_length(),
        total_range=(int(totals.min()), int(totals.max())) if totals.size else (0, 0),
        features=tuple((one.name, one.values) for one in setup.definition.features),
    )
