"""Where each part of a policy's networks lies in its table of embeddings."""

from dataclasses import dataclass
from itertools import accumulate

from simcards.engine.policy_state import MOST_MOVE_FEATURES
from simcards.learning.policy.categorical import size_of
from simcards.learning.policy.move_features import is_numeric, move_class, move_features, number_features
from simcards.learning.policy.observation import DecisionSpec, FeatureSpec, Observation, no_effect, rivals_hands
from simcards.learning.policy.position_features import (
    critic_features,
    held_card_features,
    match_features,
    owner_features,
    position_features,
    surveys_hand,
)
from simcards.model.decisions import Decision
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.model.steps import HEARD_SLOTS
from simcards.support.errors import InputError

# A row of a position's feature has an embedding for each of these. That of a move's has only the first.
HIDDEN, GATE, CRITIC = range(3)
LAYERS = 3


@dataclass(frozen=True)
class Network:
    """The layout of one decision's network."""

    number: int  # among the policy's networks
    spec: DecisionSpec
    mixed: bool  # its moves are words, or are sealed, so that it may pay to be unpredictable
    numeric: bool  # they are numbers, which learn from their neighbours
    move_indices: int  # how many features a move has
    critic_indices: int  # and how many only the critic has

    # The index of the first embedding of each part.
    critic_head: int
    position: int
    held_cards: int
    owners: int
    classes: int
    moves: int
    own_features: int
    numbers: int
    critic_features: int
    allied_seats: int
    match: int  # this is last, so that a policy for matches can start with the rows of that for single deals
    end: int


def _network(game: Game, feature_spec: FeatureSpec, number: int, first: int) -> Network:
    """Lays out a network from index `first`. Features have the same sizes in every position, so a game that is not
    yet dealt will do."""
    spec, blank = feature_spec.decisions[number], (0,) * HEARD_SLOTS
    kind = decision_named(type(game), spec.decision)
    obs = Observation(feature_spec, spec, kind, pack_of(type(game)), game, 0, 0, 0, 0, blank, 0, blank)
    effect, own = no_effect(obs), feature_spec.features
    cards = held_card_features(obs, 1) if surveys_hand(spec) else ()
    moves, numbers = move_features(obs, 1, effect), number_features(obs, 1)
    critics = critic_features(obs, rivals_hands(game), 0) if spec.extended else ()
    if len(own) > (room := MOST_MOVE_FEATURES - len(moves + numbers)):
        raise InputError(f"{game.name} has {len(own)} features, and there is room for {room}.")
    sizes = [1, LAYERS * size_of(position_features(obs)), LAYERS * size_of(cards)]
    sizes += [LAYERS * size_of(owner_features(obs, 1)), move_class(obs, 1, effect)[1]]
    sizes += [size_of(moves), sum(values for _, values in own), size_of(numbers), size_of(critics)]
    sizes += [LAYERS * game.players if spec.extended else 0, LAYERS * size_of(match_features(obs))]
    counts = len(moves + numbers) + len(own), len(critics)
    return Network(number, spec, is_mixed(kind), is_numeric(spec, kind), *counts, *accumulate(sizes, initial=first))


def is_mixed(kind: Decision) -> bool:
    return bool(kind.words) or kind.sealed


def networks_for(game: Game, feature_spec: FeatureSpec) -> tuple[Network, ...]:
    networks: list[Network] = []
    for number in range(len(feature_spec.decisions)):
        networks.append(_network(game, feature_spec, number, networks[-1].end if networks else 0))
    return tuple(networks)
