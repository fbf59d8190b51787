"""Partners. These are rules: the engine compiles them, and the referee runs them."""

from types import FunctionType

from simcards.model.bits import count
from simcards.model.decisions import Seat, Seats
from simcards.model.fields import by_class, layout
from simcards.model.game import Game
from simcards.model.roles import SIDES, name_for

AIM_SCALE = 12  # a bot counts a lead in twelfths of a point, so that a mean over rivals is seldom rounded
EXACT_SCALE = 2520  # a lead is measured in these parts of a point, which divide evenly among up to ten seats
NO_WINNER = 1 << 62  # stands for the winners of a match that has ended in failure, since 0 means that it goes on


@by_class
def has_sides(game: type[Game]) -> bool:
    return bool(name_for(game, SIDES))


@by_class
def has_secret_sides(game: type[Game]) -> bool:
    return has_sides(game) and layout(game).fields[name_for(game, SIDES)].secret


@by_class
def fixed_sides(game: type[Game]) -> tuple[int, ...]:
    """Gives each seat's side, or nothing if the game has no sides that last a match."""
    return layout(game).fields[name_for(game, SIDES)].fixed_sides if has_sides(game) else ()


@by_class
def counts_without_rivals(game: type[Game]) -> tuple[int, ...]:
    """Gives those of a game's numbers of players that make just one side."""
    return tuple(
        players for players in game.player_counts if len(set(fixed_sides(game)[:players] or range(players))) == 1
    )


@by_class
def has_rule(game: type[Game], name: str) -> bool:
    """Says whether a game has written its own version of a rule."""
    return isinstance(getattr(game, name), FunctionType) and getattr(game, name) is not getattr(Game, name)


def is_cooperative(game: Game) -> bool:
    """Says whether all play on one side, as a lone player does. In most games this is the constant False."""
    return has_rule(game.__class__, "succeeded") and game.players in counts_without_rivals(game.__class__)


def all_seats(game: Game) -> Seats:
    return (1 << game.players) - 1


def sides_of(game: Game) -> list[int]:
    return getattr(game, name_for(game.__class__, SIDES))


def signed(game: Game, points: int) -> int:
    """Gives points with the sign that makes more better."""
    return -points if game.low_wins else points


def take_sides(game: Game) -> None:
    """Puts each seat on its side, as a deal starts."""
    if has_sides(game.__class__):
        side, fixed = sides_of(game), fixed_sides(game.__class__)
        for seat in game.seats:
            side[seat] = fixed[seat] if fixed else seat


def play_together(game: Game, in_match: bool) -> bool:
    """Says whether partners win together. Where sides change from deal to deal, each seat plays a match for itself."""
    return bool(fixed_sides(game.__class__)) if in_match else has_sides(game.__class__)


def side_numbers(game: Game, seats: Seats) -> int:
    """Gives the sides that these seats are on, as a set."""
    side, numbers = sides_of(game), 0
    for seat in game.seats:
        if seats >> seat & 1:
            numbers |= 1 << side[seat]
    return numbers


def with_partners(game: Game, seats: Seats, in_match: bool) -> Seats:
    if not play_together(game, in_match):
        return seats
    side, numbers = sides_of(game), side_numbers(game, seats)
    return sum((numbers >> side[seat] & 1) << seat for seat in game.seats)


def with_known_partners(game: Game, seat: Seat) -> Seats:
    """Gives a seat, and its partners in this deal unless the sides are secret."""
    return 1 << seat if has_secret_sides(game.__class__) else with_partners(game, 1 << seat, in_match=False)


def count_sides(game: Game, seats: Seats, in_match: bool) -> int:
    """Says how many sides these seats are on. A seat without a partner is a side."""
    return count(side_numbers(game, seats) if play_together(game, in_match) else seats)


def _scores_of(game: Game, seats: Seats) -> int:
    return sum(game.scores[seat] for seat in game.seats if seats >> seat & 1)


def deal_winners(game: Game) -> Seats:
    """Gives the seats with the best score in a scored deal. Partners stand on the mean of theirs."""
    if is_cooperative(game):
        return all_seats(game) if game._has_succeeded else 0
    if not has_sides(game.__class__):
        return game.best(game.scores)
    winners, top, top_size, judged = 0, 0, 1, 0
    for seat in game.seats:
        if not judged >> seat & 1:
            side = with_partners(game, 1 << seat, in_match=False)
            points = signed(game, _scores_of(game, side))
            lead = points * top_size - top * count(side)  # has the sign of the difference of the means
            if not winners or lead > 0:
                winners, top, top_size = side, points, count(side)
            elif lead == 0:
                winners |= side
            judged |= side
    return winners


def plain_aim(game: Game, seat: Seat, at_lead: bool, scale: int) -> int:
    """Gives what a bot tries to make large in a scored deal. That is its lead, which is its score less the mean of its
    rivals', times `scale`. Only in a game without sides can it be its own score instead. Without rivals it is the
    mean of the seats' scores."""
    if is_cooperative(game):
        return scale * signed(game, sum(game.scores)) // game.players
    aim = game.scores[seat]
    if at_lead or has_sides(game.__class__):
        partners = with_partners(game, 1 << seat, in_match=False)
        theirs = _scores_of(game, ~partners)
        aim = scale * aim - scale * theirs // max(game.players - count(partners), 1)
    return signed(game, aim)
