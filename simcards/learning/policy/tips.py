"""How a list of tips plays. Each tip that applies narrows the moves that those before it have left, and one of the
moves that remain is made at random."""

from dataclasses import dataclass
from typing import NamedTuple

from simcards.compiler.unsafe import for_players, struct_at
from simcards.engine.job import Job, Lane
from simcards.engine.playing import luck_for
from simcards.engine.policy_state import PATIENCE, Choice, PolicyState
from simcards.learning.policy.circumstances import ENDLESS, Circumstance, circumstances_for
from simcards.learning.policy.glance import Glance
from simcards.learning.policy.network import glance_at, try_move, view_at, weighed_at, with_care
from simcards.learning.policy.sight import Scene, Sight
from simcards.learning.policy.traits import NO_SUCH, Trait, traits_for
from simcards.model import rng
from simcards.model.bits import each
from simcards.model.decisions import Moves
from simcards.model.fields import field, layout
from simcards.model.game import Game

MOST, LEAST, SEEK, SHUN = WISHES = range(4)  # what a tip wants of a trait; the last two are about one of its values


@dataclass(frozen=True)
class Phrasebook:
    """All that tips can say about one kind of decision."""

    scene: Scene
    circumstances: tuple[Circumstance, ...]
    traits: tuple[Trait, ...]


def phrasebooks_for(game: Game, sight: Sight, idle_suits: bool) -> tuple[Phrasebook, ...]:
    """Where suits are idle, a phrase about them could only stand in for one about ranks, and would mislead."""
    return tuple(
        Phrasebook(scene, circumstances_for(game, scene, idle_suits), traits_for(game, scene, idle_suits))
        for scene in sight.scenes
    )


class Condition(NamedTuple):
    """That a circumstance, by its number in the phrasebook, lies in a range."""

    circumstance: int
    low: int
    high: int


ALWAYS = Condition(0, -ENDLESS, ENDLESS)


class Wish(NamedTuple):
    trait: int
    way: int  # one of WISHES
    value: int = 0


class Tip(NamedTuple):
    scene: int
    wish: Wish
    first: Condition = ALWAYS
    second: Condition = ALWAYS


class TipSlots:
    """A tip in memory. A list of them ends with one whose scene is negative."""

    scene: int = field()
    trait: int = field()
    way: int = field()
    value: int = field()
    first: int = field()
    first_low: int = field()
    first_high: int = field()
    second: int = field()
    second_low: int = field()
    second_high: int = field()


TIP_BYTES = 8 * layout(TipSlots).size


class Tipster(Lane):
    """The constants that the compiler is given along with a lane."""

    sight: Sight
    phrasebooks: tuple[Phrasebook, ...]


def describe_each_move(mind: PolicyState, lane: Lane, game: Game, phrasebook: Phrasebook, glance: Glance) -> None:
    choice, moves = struct_at(Choice, mind.choice), 0
    for place, circumstance in enumerate(phrasebook.circumstances):
        choice.cells[place] = circumstance.measure(glance)
    for move in each(glance.legal):
        weighed, effect = weighed_at(mind.choice, moves), try_move(mind, lane, game, glance, phrasebook.scene, move)
        weighed.move = move
        for place, trait in enumerate(phrasebook.traits):
            weighed.cells[place] = trait.measure(glance, move, effect)
        moves += 1
    choice.moves = moves


def describe_moves(job: Job, lane: Tipster, game: Game) -> None:
    """Notes a `Choice` whose `cells` are the circumstances, and for each move, the traits."""
    mind, game = struct_at(PolicyState, lane.policy_state), for_players(game, lane.sight.players)
    for number, phrasebook in enumerate(lane.phrasebooks):
        if game.decision == phrasebook.scene.decision:
            glance = glance_at(mind, lane, game, view_at(game, phrasebook.scene), phrasebook.scene)
            describe_each_move(mind, lane, game, phrasebook, glance)
            struct_at(Choice, mind.choice).scene = number


def liking(trait: int, way: int, value: int) -> int:
    """How well a move with this trait meets a wish."""
    if way >= SEEK:
        return (trait == value) == (way == SEEK)
    return -trait if way == LEAST and trait != NO_SUCH else trait


def narrowed(address: int, tip: TipSlots, moves: Moves) -> Moves:
    kept, top = 0, -ENDLESS
    for number in range(struct_at(Choice, address).moves):
        weighed = weighed_at(address, number)
        liked = liking(weighed.cells[tip.trait], tip.way, tip.value)
        if weighed.move & moves and liked >= top:
            kept, top = (kept if liked == top else 0) | weighed.move, liked
    return kept


def choose_by_tips(job: Job, lane: Tipster, game: Game) -> None:
    """Leaves its move in `lane.move`."""
    mind, moves = struct_at(PolicyState, lane.policy_state), lane.legal
    with_care(describe_moves, job, lane, game)
    choice, address = struct_at(Choice, mind.choice), mind.weights
    while struct_at(TipSlots, address).scene >= 0 and lane.moves < PATIENCE and not lane.failed:
        tip = struct_at(TipSlots, address)
        applies = tip.first_low <= choice.cells[tip.first] <= tip.first_high
        if tip.scene == choice.scene and applies and tip.second_low <= choice.cells[tip.second] <= tip.second_high:
            moves = narrowed(mind.choice, tip, moves)
        address += TIP_BYTES
    lane.move = rng.pick(moves, luck_for(lane, game, lane.moves))


def sentence(tip: Tip, phrasebooks: tuple[Phrasebook, ...], earlier: tuple[Tip, ...] = ()) -> str:
    """Like "When you cannot follow suit, play the highest card.". `earlier` are the tips before it in the list."""
    book, (number, way, value) = phrasebooks[tip.scene], tip.wish
    trait, decision = book.traits[number], book.scene.decision
    wanted = (trait.most, trait.least)[way] if way < SEEK else dict(trait.values)[value]
    verb = "avoid" if way == SHUN else "play" if decision == "play" else "choose"
    conditions = [one for one in (tip.first, tip.second) if one != ALWAYS]
    clauses = " and ".join(book.circumstances[one.circumstance].clause(one.low, one.high) for one in conditions)
    text = f"when {clauses}, {verb} {wanted}." if clauses else f"{verb} {wanted}."
    if any(one.scene == tip.scene and one.wish.way == SEEK and book.traits[one.wish.trait].settles for one in earlier):
        text = f"otherwise, {text}"
    text = text if decision == "play" else f"{decision}: {text}"
    return text[0].upper() + text[1:]
