"""Describes a plugin's own secret fields, which are 0 in a sampled world, for the check in `search.entry.search`."""

from functools import lru_cache
from random import Random

import numpy as np

from simcards.catalog.referee import field_values, snapshot
from simcards.catalog.views import Decoder
from simcards.compiler.frontend.intrinsics import slot_of
from simcards.compiler.frontend.source import place_of
from simcards.compiler.frontend.values import code_of
from simcards.engine.blocks import Block
from simcards.engine.job import MAX_MOVES
from simcards.engine.move_helpers import is_chance
from simcards.model.bits import each
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game, decision_named
from simcards.model.scanning import functions_reached, names_used
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError


class SecretError(InputError):
    """A search is refused, since a secret field bears on it."""


def _is_ours(declared: object) -> bool:
    return declared.__module__.startswith("simcards.")


def _secret_names(game: type[Game]) -> list[str]:
    """Gives the secret fields, other than places for cards, that a plugin declares or that its code names."""
    members = [name for base in game.__mro__ if not _is_ours(base) for name in vars(base)]
    rules = [rule for rule in functions_reached(game, *members) if not _is_ours(rule)]
    named = set(members).union(*map(names_used, rules)) - {"hands", "undealt"}
    return [name for name, spec in layout(game).fields.items() if spec.secret and not spec.role and name in named]


def _is_sealing(game: Game) -> bool:
    return not game.over and decision_named(type(game), game.decision).sealed


def _movers_in_a_world(position: Game, secrets: list[str]) -> set[int]:
    """Gives the seats that a playout from this position has make a sealed move, once the secret fields are 0."""
    world, movers, random = snapshot(position), set(), Random(0)
    for name in secrets:
        setattr(world, name, layout(type(world)).fields[name].blank(world.players))
    for _ in range(MAX_MOVES):
        if not (_is_sealing(world) and (legal := world.legal(world.hands[world.turn]))):
            break
        movers.add(world.turn)
        world.play(random.choice(list(each(legal))))
    return movers


def _sealed_by(choices: list[Game], secrets: list[str]) -> dict[str, str]:
    """Gives the fields that hold one deal's sealed moves, each with its decision, if a playout makes all those moves
    afresh."""
    sealing = list(filter(_is_sealing, choices))
    if not sealing or _movers_in_a_world(sealing[-1], secrets) != {position.turn for position in sealing}:
        return {}
    return {name: sealing[0].decision for name in secrets if getattr(sealing[0], name) != getattr(sealing[-1], name)}


@lru_cache(maxsize=64)
def secret_tables(decoder: Decoder) -> tuple[Int64s, Block]:
    """Gives the `secrets` and the `secret_examples` of a workspace, by what some sample deals show."""
    secrets, sealed_by = _secret_names(decoder.game), dict[str, str]()
    examples = dict[str, list[int]]()
    for deal in decoder.sample_deals if secrets else ():
        choices = [position for position in deal[:-1] if not is_chance(position)]
        sealed_by |= _sealed_by(choices, secrets)
        for values in map(field_values, choices):
            for name in secrets:
                if any(values[name]):
                    examples.setdefault(name, [as_int64(slot_of(value)) for value in values[name]])
    spans = {name: layout(decoder.game).span(name) for name in secrets}
    rows = [(span.start, span.stop, code_of(sealed_by.get(name, ""))) for name, span in spans.items()]
    return np.array(rows, dtype=np.int64), Block(decoder.game, **examples)


def refusal(game: type[Game]) -> str:
    """Explains why a search is refused, once its check has failed."""
    names = " or ".join(f"`{name}`" for name in _secret_names(game))
    return (
        f"{place_of(game)}: the secret field {names} bears on the play or the score, and a search would find it 0. "
        "Declare it without secret=True if every seat can know it, keep hidden cards in a `pile`, and let a sealed "
        "decision go on until each seat's field is set, and then copy it to a public one. "
        "Or else do without searches: bots such as `learned` make none, but advice always does."
    )
