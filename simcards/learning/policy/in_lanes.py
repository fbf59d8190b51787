"""How a policy chooses in many games at once."""

from simcards.compiler.singly import in_each_lane
from simcards.compiler.unsafe import for_players, given, single, struct_at
from simcards.engine.job import Job
from simcards.engine.playing import luck_for
from simcards.engine.policy_state import PATIENCE, Choice, PolicyState
from simcards.learning.policy.network import Learner, best_move, choice_address, choose_by_chance, view_at, weighed_at
from simcards.learning.policy.plan import Network
from simcards.learning.policy.sight import Scene
from simcards.model import rng
from simcards.model.decisions import Moves
from simcards.model.game import Game
from simcards.model.roles import SITTING_OUT, name_for

EMPTY_BEFORE_A_LEAD = ("trick", "led", "top")
MOST_PLACES = 4  # with more, compiling for each takes longer than most runs save


def move_by_chance(mind: PolicyState, luck: int) -> Moves:
    address = choice_address(mind)
    choose_by_chance(address, luck)
    return weighed_at(address, struct_at(Choice, address).chosen).move


def after_laying(view: Game, cards: int) -> Game:
    """The view, with the compiler told how many cards of the trick have been laid."""
    for name in () if cards else EMPTY_BEFORE_A_LEAD:
        view = given(view, name, 0)
    return given(view, "laid", cards)


def gains_by_place(game: Game, scene: Scene) -> bool:
    """Whether to compile for each place in a trick, where much of trying a move folds away. That pays only while the
    lanes are in step, which they are not if seats sit out."""
    is_in_step = scene.tricks and scene.decision == "play" and not name_for(game.__class__, SITTING_OUT)
    return is_in_step and game.players <= MOST_PLACES


def best_in_lanes(mind: PolicyState, lane: Learner, game: Game, network: Network) -> Moves:
    view = view_at(game, network.scene)
    if not gains_by_place(game, network.scene):
        return best_move(mind, lane, game, view, network, network.mixed)
    best = 0
    for cards in game.seats:
        if game.laid == cards:  # type: ignore[attr-defined]
            best = best_move(mind, lane, game, after_laying(view, cards), network, network.mixed)
    return best


def choose_in_lanes(job: Job, lane: Learner, game: Game) -> None:
    """What `choose_by_policy` does, for a built-in game and a mind that is not learning."""
    mind = given(single(struct_at(PolicyState, job.policy), job.policy), "learns", False)
    game = for_players(game, lane.sight.players)
    if lane.asks_policy and lane.moves >= PATIENCE:
        lane.move = rng.pick(lane.legal, luck_for(lane, game, lane.moves))
    elif lane.asks_policy:
        for network in lane.networks:
            if game.decision == network.scene.decision:
                lane.move = best_in_lanes(mind, lane, game, network)
                if network.mixed and mind.mixes:
                    lane.move = in_each_lane(move_by_chance, mind, luck_for(lane, game, lane.moves))
    lane.asks_policy = False
