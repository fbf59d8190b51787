"""Checks that sampled worlds fit the play so far, and that nothing gives the true one away."""

from collections.abc import Iterator
from dataclasses import replace

from simcards.analyses.verify.agreement import line_ups, part_of
from simcards.analyses.verify.twins import Position, every_stage, play_twin
from simcards.catalog.referee import Referee, RuleBrokenError
from simcards.catalog.setup import Setup
from simcards.learning.library import has_policy_on_loan
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named
from simcards.model.hidden import known_to
from simcards.model.tricks import TrickGame
from simcards.scheduler.logs import logged_games
from simcards.stepping.bot_query import BotQuery
from simcards.support.errors import InputError

SMALL_SEARCHES, GUIDED = ("mc:4", "ismcts:16"), ("learned", "expert:32")
DEALS_PART = 16  # of the deals asked for, the part that gives positions
EVERY = 7  # moves between the positions of one deal


class MisfitError(InputError):
    """The sampled worlds do not fit the play, so a position has no twin."""


def _positions(query: BotQuery, numbers: range) -> Iterator[Position]:
    """Some of the seats' turns in some random deals."""
    setup, few = query.setup, part_of(numbers, DEALS_PART)
    for number, (deal,) in zip(few, logged_games(setup, few.start, len(few)), strict=True):
        referee = query.referee()
        referee.start(deal)
        for made, move in enumerate(deal.moves):
            if (made + number) % EVERY == 0 and not decision_named(setup.definition.game, move.decision).chance:
                yield Position(f"deal {number}, after {made} moves", referee, replace(deal, moves=deal.moves[:made]))
            referee.play(move)


def _choice_among_hidden_cards(position: Position) -> str | None:
    """A decision, so far or now, in which a seat chooses among undealt cards that it cannot see."""
    for game in every_stage(position):
        decision, unseen = decision_named(type(game), game.decision), game.undealt & ~known_to(game, game.turn)
        if unseen and not (decision.words or decision.chance) and not unseen & ~Referee(game).legal():
            return decision.name
    return None


def _remedy(position: Position) -> str:
    if name := _choice_among_hidden_cards(position):
        return f"In `{name}` a seat chooses among unseen cards. If that is a draw, declare it with chance=True"
    return (
        "Say what the moves have shown: in `reveal`, add the cards that a hand cannot hold to `lacks`, "
        "and test anything else, such as that it holds some seven, in `fits`"
    )


def _twin(query: BotQuery, position: Position) -> Referee:
    """Refuses a game in which the twin of a position breaks a rule, or offers other moves."""
    referee, game, where = position.referee, position.referee.game, position.where
    if any(game.hands[seat] & game.lacks[seat] for seat in game.seats) or not game.fits():
        raise MisfitError(f"in {where}, `lacks` or `fits` rules out the true hands")
    world = query.world(referee, referee.made)
    if world is None:
        raise MisfitError(f"in {where}, no world fits `lacks` and `fits`")
    try:
        twin = play_twin(query, position, world)
    except RuleBrokenError as error:
        raise MisfitError(f"in {where}, a sampled world does not fit: {error}. {_remedy(position)}") from None
    if (twin.game.turn, twin.legal()) != (game.turn, referee.legal()):
        raise MisfitError(f"in {where}, whose turn it is or what is legal depends on unseen cards. {_remedy(position)}")
    if (name := _public_difference(game, twin.game)) in layout(TrickGame).fields:
        raise MisfitError(f"in {where}, `{name}` comes out otherwise in a sampled world. {_remedy(position)}")
    return twin


def worlds_fit(setup: Setup, numbers: range) -> None:
    query = BotQuery(setup)
    for position in _positions(query, numbers):
        _twin(query, position)


def _public_difference(one: Game, other: Game) -> str | None:
    """The name of a public field in which two games differ."""
    for name, spec in layout(type(one)).fields.items():
        if not spec.secret and getattr(one, name) != getattr(other, name):
            return name
    return None


def no_peeking(setup: Setup, numbers: range) -> None:
    searches = [setup.with_bots([name]) for name in (*SMALL_SEARCHES, *(GUIDED if has_policy_on_loan(setup) else ()))]
    queries = [BotQuery(line_up) for line_up in (*line_ups(setup), *searches)]
    for position in _positions(queries[0], numbers):
        try:
            twin, where = _twin(queries[0], position), position.where
        except MisfitError:
            raise InputError("this could not be tried, since it needs sampled worlds that fit") from None
        if name := _public_difference(position.referee.game, twin.game):
            raise InputError(f"in {where}, the field `{name}` gives hidden cards away; declare it with secret=True")
        for query in queries:
            if query.move(position.referee) != query.move(twin):
                raise InputError(f"in {where}, the move of {query.setup.bots[0]} depends on hidden cards")
