"""Where the weights of each feature lie. Every kind of decision has a network of its own."""

from dataclasses import dataclass

from simcards.learning.policy.cells import size_of
from simcards.learning.policy.glance import Glance, no_effect
from simcards.learning.policy.move_features import move_class, move_features
from simcards.learning.policy.position_features import held_card_features, position_features, surveys_hand
from simcards.learning.policy.sight import Scene, Sight
from simcards.model.game import Game, decision_named

# A position's cell has a vector for each of these. A move's cell has only the first.
UNITS, GATE, CRITIC = range(3)
LAYERS = 3


@dataclass(frozen=True)
class Network:
    """The number of the first vector of each of its parts."""

    scene: Scene
    mixed: bool  # its moves are words, or are sealed, so that it may pay to be unpredictable
    critic_head: int
    position: int
    held_cards: int
    classes: int
    moves: int
    own_features: int
    end: int
    move_cells: int  # how many cells a move picks


def _network(game: Game, sight: Sight, scene: Scene, first: int) -> Network:
    """Features have the same sizes in every position, so a game that is not yet dealt will do."""
    glance, effect = Glance(game, 0, 0, 0, 0, 0, (0,)), no_effect(game, scene)
    position = position_features(glance, sight, scene)
    cards = held_card_features(glance, scene, 1) if surveys_hand(type(game), scene) else ()
    moves = move_features(glance, sight, scene, 1, effect)
    kind, first_position = decision_named(type(game), scene.decision), first + 1
    first_card = first_position + LAYERS * size_of(position)
    first_class = first_card + LAYERS * size_of(cards)
    first_move = first_class + move_class(glance, scene, 1, effect)[1]
    first_own = first_move + size_of(moves)
    return Network(
        scene,
        mixed=bool(kind.words) or kind.sealed,
        critic_head=first,
        position=first_position,
        held_cards=first_card,
        classes=first_class,
        moves=first_move,
        own_features=first_own,
        end=first_own + sum(values for _, values in sight.features),
        move_cells=len(moves) + len(sight.features),
    )


def networks_for(game: Game, sight: Sight) -> tuple[Network, ...]:
    networks: list[Network] = []
    for scene in sight.scenes:
        networks.append(_network(game, sight, scene, networks[-1].end if networks else 0))
    return tuple(networks)
