"""What a game's declaration must satisfy before any of it is compiled."""

import re

from simcards.compiler.source import place_of
from simcards.engine import job
from simcards.model.cards import FULL_PACK, JOKERS
from simcards.model.columns import columns
from simcards.model.fields import MAX_SEATS, layout
from simcards.model.game import MAX_DECISIONS, Game
from simcards.model.strategy import Edition
from simcards.support.errors import InputError


def _complain(game: type[Game], cause: str) -> InputError:
    return InputError(f"{place_of(game)}: {game.__name__} {cause}")


def check_declaration(edition: Edition) -> None:
    game, fields = edition.game, layout(edition.game).fields
    if not isinstance(game.name, str) or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", game.name):
        raise _complain(game, "needs a `name` of small letters, digits and hyphens")
    counts = game.player_counts
    if not isinstance(counts, tuple | range) or not counts or not all(2 <= number <= MAX_SEATS for number in counts):
        raise _complain(game, f"needs `player_counts`, a tuple of numbers from 2 to {MAX_SEATS}")
    for rule in ("play", "score", "score_range"):
        if getattr(game, rule) is getattr(Game, rule):
            raise _complain(game, f"needs a `{rule}` method")
    for base in game.__mro__[1:]:
        for name in layout(base).fields:
            if name not in fields or fields[name].size != layout(base).fields[name].size:
                raise _complain(game, f"uses the name `{name}`, which is a field of {base.__name__}; choose another")
    for name in {"players", "seats", "cards", "cards_each", "in_match"} & set(dir(game)) | {
        "watching",
        "recording",
    } & set(fields):
        raise _complain(game, f"uses the name `{name}`, which the engine sets; choose another")
    if "play" not in [kind.name for kind in game.decisions] or len(game.decisions) > MAX_DECISIONS:
        raise _complain(game, f"may have up to {MAX_DECISIONS} `decisions`, and PLAY must be one")
    if any(len(kind.words) > 60 for kind in game.decisions):
        raise _complain(game, "has a decision with more than 60 words")
    if (
        len(game.measures) > job.MAX_MEASURES
        or len(edition.bots) > job.MAX_BOTS
        or len(edition.habits) > job.MAX_HABITS
    ):
        raise _complain(game, f"may have {job.MAX_MEASURES} measures, {job.MAX_BOTS} bots and {job.MAX_HABITS} habits")
    for measure in game.measures:
        for name in measure.facts:
            if name != "scores" and not (name in fields and fields[name].fact and not fields[name].lasts_match):
                raise _complain(game, f"has a measure of `{name}`, which is not a fact about a deal")
    for in_match in (False, True):
        names = ["match" if in_match else "deal", *(column.name for column in columns(game, MAX_SEATS, in_match))]
        for name in {name for name in names if names.count(name) > 1}:
            raise _complain(game, f"has a fact that makes a second column `{name}`; choose another name")


def check_pack(game: Game) -> None:
    if not isinstance(game.cards, int) or game.cards & ~(FULL_PACK | JOKERS):
        raise _complain(type(game), "has a `pack` that is not a set of cards")
    if not 1 <= game.cards_each * game.players <= game.cards.bit_count():
        size = game.cards.bit_count()
        raise _complain(type(game), f"cannot deal {game.cards_each} cards each to {game.players} players from {size}")
