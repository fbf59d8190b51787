"""Shuffling and dealing."""

from simcards.compiler.unsafe import width
from simcards.engine.job import Job, Lane
from simcards.model import rng
from simcards.model.bits import shift_down
from simcards.model.fields import layout
from simcards.model.game import Game, begin_deal

_FRACTION = (1 << 58) - 1


def clear(game: Game, lasting: bool) -> None:
    """Zeroes the fields that last a match, or those that last a deal."""
    for name, spec in layout(game.__class__).fields.items():
        if spec.lasts_match == lasting:
            if spec.size is None:
                setattr(game, name, 0)
            else:
                for place in game.seats if spec.by_seat else range(spec.size):
                    getattr(game, name)[place] = 0


def deal_through(job: Job, lane: Lane, first: int) -> tuple[int, int, int]:
    """The cards that go to seats 0 to `first`, to seats 0 to `first + 1`, and to seats 0 to `first + 2`.

    A card goes to the first seat whose cumulative room exceeds its draw, so each of these sets depends on one count.
    """
    room0, room1, room2 = job.room[first], job.room[first + 1], job.room[first + 2]
    cards0 = cards1 = cards2 = 0
    for group in range((job.pack_size + 3) >> 2):
        fraction = shift_down(rng.word(lane.chance_a, lane.chance_b, group), 6)
        for step in range(4):
            card = job.pack[4 * group + step]
            fraction *= job.pack_size - 4 * group - step
            draw = shift_down(fraction, 58)
            fraction &= _FRACTION
            if draw < room0:
                room0, cards0 = room0 - 1, cards0 | card
            if draw < room1:
                room1, cards1 = room1 - 1, cards1 | card
            if draw < room2:
                room2, cards2 = room2 - 1, cards2 | card
    return cards0, cards1, cards2


def deal(job: Job, lane: Lane, game: Game) -> None:
    """Starts the next deal in each lane that has finished its last. It is over at once if the lane has no more."""
    if game.over or not game.on_detour:
        start_deal(job, lane, game)


def start_deal(job: Job, lane: Lane, game: Game) -> None:
    clear(game, False)
    number = job.first + lane.index
    lane.chance_a, lane.chance_b = rng.stream(job.seed, number, rng.DEALING, game.deals)
    lane.a, lane.b = rng.stream(job.seed, number, rng.RANDOM_PLAY + rng.PURPOSES * job.replica, game.deals)
    lane.moves = 0
    if width() == 1:
        for seat in game.seats:
            lane.plays[seat] = 0

    given = 0
    for batch in range((job.holders + 1) // 3):
        through = deal_through(job, lane, 3 * batch)
        for step in range(3):
            seat = 3 * batch + step
            if seat < game.players:
                game.hands[seat] = through[step] & ~given | job.fixed[seat]
                given |= through[step] | job.fixed[seat]
    if job.holders == game.players:
        game.hands[game.players - 1] |= game.cards & ~given
    else:
        game.undealt = game.cards & ~given

    if game.deals:
        game.dealer = game.next_dealer()
    begin_deal(game)
    game.over = game.over or not lane.active
