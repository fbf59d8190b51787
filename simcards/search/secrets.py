"""Lists a plugin's own secret fields, which are 0 in a sampled world, for the check in `entry.search`."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import takewhile
from random import Random

from simcards.compiler.frontend.source import place_of
from simcards.engine.job import MAX_MOVES
from simcards.model.bits import each
from simcards.model.fields import by_class, layout
from simcards.model.game import Game, decision_named, hand_size_of
from simcards.model.scanning import functions_reached, names_used
from simcards.model.steps import begin_deal, size_hands

EXAMPLE_DEALS = 8

Value = int | list[int]


@dataclass
class Secret:
    example: Value  # a value that the field held at some choice in random play
    sealed_by: str = ""  # the sealed decision whose moves it holds, if a playout makes all those moves afresh


def _is_ours(declared: object) -> bool:
    return declared.__module__.startswith("simcards.")


@by_class
def _secret_names(game: type[Game]) -> list[str]:
    """Gives the secret fields, other than places for cards, that a plugin declares or that its code names."""
    members = [name for base in game.__mro__ if not _is_ours(base) for name in vars(base)]
    rules = [rule for rule in functions_reached(game, *members) if not _is_ours(rule)]
    named = set(members).union(*map(names_used, rules)) - {"hands", "undealt"}
    return [name for name, spec in layout(game).fields.items() if spec.secret and not spec.role and name in named]


def _deal(game: Game, random: Random) -> None:
    game.clear(match_too=True)
    size_hands(game)
    pack = random.sample(list(each(game.cards)), game.cards.bit_count())
    game.hands = [sum(pack.pop() for _ in range(hand_size_of(game, seat))) for seat in game.seats]
    game.undealt = sum(pack)
    begin_deal(game)


def _choices(game: Game, random: Random) -> Iterator[Game]:
    """Plays on at random, and gives the game wherever a seat is to move."""
    for _ in range(MAX_MOVES):
        legal = 0 if game.over else game.legal(game.hands[game.turn])
        if not legal:
            return
        if not decision_named(type(game), game.decision).chance:
            yield game
        game.play(random.choice(list(each(legal))))


def _is_sealing(game: Game) -> bool:
    return decision_named(type(game), game.decision).sealed


def _sealed_moves_remade(sealing: list[Game], blanks: dict[str, Value], random: Random) -> list[str]:
    """Gives the fields that hold the sealed moves, if every seat moves again once the secrets are gone."""
    first, last = sealing[0], sealing[-1]
    world = deepcopy(last)
    vars(world).update(deepcopy(blanks))
    movers = {position.turn for position in takewhile(_is_sealing, _choices(world, random))}
    is_remade = movers == {position.turn for position in sealing}
    return [name for name in blanks if is_remade and getattr(first, name) != getattr(last, name)]


def secret_fields(game: Game) -> dict[str, Secret]:
    """Finds out how the secret fields are used, by playing a few deals on `game`."""
    fields, random = layout(type(game)).fields, Random(0)
    blanks = {name: fields[name].blank(game.players) for name in _secret_names(type(game))}
    secrets = {name: Secret(blank) for name, blank in blanks.items()}
    for _ in range(EXAMPLE_DEALS if secrets else 0):
        _deal(game, random)
        sealing = []
        for position in _choices(game, random):
            if _is_sealing(position):
                sealing.append(deepcopy(position))
            for name, secret in secrets.items():
                if secret.example == blanks[name]:
                    secret.example = deepcopy(getattr(position, name))
        for name in _sealed_moves_remade(sealing, blanks, random) if sealing else ():
            secrets[name].sealed_by = sealing[0].decision
    return secrets


def refusal(game: type[Game]) -> str:
    names = " or ".join(f"`{name}`" for name in _secret_names(game))
    return (
        f"{place_of(game)}: the secret field {names} bears on the play or the score, and a search would find it 0. "
        "Declare it without secret=True if every seat can know it, keep hidden cards in a `pile`, and let a sealed "
        "decision go on until each seat's field is set, and then copy it to a public one. "
        "Or else use a bot that does not search, such as `learned`."
    )
