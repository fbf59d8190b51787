"""Shuffling and dealing.

No pack is ever permuted. Each card in turn goes to a holder with a chance in proportion to that holder's room, which is
selection sampling (Knuth's Algorithm S) for several samples at once.
"""

from simcards.compiler.frontend import intrinsics
from simcards.compiler.frontend.intrinsics import anywhere, load, seldom, store_adjacent, width
from simcards.compiler.frontend.vector_map import in_each_lane
from simcards.engine import job as codes
from simcards.engine.checks import fail
from simcards.engine.job import Job, Lane
from simcards.engine.move_helpers import noting_card_events, remember_deal
from simcards.model import rng
from simcards.model.bits import LOWEST_QUARTER, QUARTER_BITS, QUARTER_ONES, count, shift_up
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.game import Game, hand_size_of
from simcards.model.roles import pack_of
from simcards.model.steps import WORD_SLOTS, begin_deal, dealer_to_come, size_hands

CARDS_A_NUMBER = 4  # one random number places this many cards
SEATS_A_PASS = 4  # and one pass through the pack fills this many hands: one for each quarter of an int64
COUNT_BITS = 7  # that any number of cards fits in
LARGEST_COUNT = (1 << COUNT_BITS) - 1


def clear(game: Game, lasting: bool) -> None:
    """Zeroes the fields that last a match, or those that last a deal."""
    for name, spec in layout(game.__class__).fields.items():
        if spec.lasts_match == lasting:
            if spec.size is None:
                setattr(game, name, 0)
            else:
                for place in game.seats if spec.by_seat else range(spec.size):
                    getattr(game, name)[place] = 0


def with_taken(sets: tuple[Cards, ...], taken: int, quarter: int) -> tuple[Cards, ...]:
    """Adds the cards of one quarter of the pack to the sets. `taken` has a quarter for each set, with the cards that it
    gets from this `quarter` of the pack."""
    gains = [taken >> QUARTER_BITS * number & LOWEST_QUARTER for number in range(SEATS_A_PASS)]
    return tuple([cards | shift_up(gains[number], QUARTER_BITS * quarter) for number, cards in enumerate(sets)])


def deal_through(job: Job, lane: Lane, room: list[int], first: int, is_big: bool) -> tuple[Cards, ...]:
    """Gives the cards that go to seats 0 to `first`, to seats 0 to `first + 1`, and so on for SEATS_A_PASS sets.

    A card goes to the first seat whose cumulative room exceeds its draw, so each of these sets depends on one count.
    The counts lie in the quarters of one number, and are all compared and lowered at once. Each is raised by
    LARGEST_COUNT, so that the bit above COUNT_BITS outlasts the subtraction of any smaller draw.
    """
    rooms = sum(room[first + number] + LARGEST_COUNT << QUARTER_BITS * number for number in range(SEATS_A_PASS))
    sets, taken, counter = (0,) * SEATS_A_PASS, 0, lane.chance_a
    for group in range((job.to_deal + CARDS_A_NUMBER - 1) // CARDS_A_NUMBER):
        fraction = rng.as_fraction(rng.random_bits_at(counter, lane.chance_b, 0))
        counter = counter + rng.GOLDEN  # the stream's next number
        for step in range(CARDS_A_NUMBER):
            place = CARDS_A_NUMBER * group + step
            left = job.pack_size - place & LARGEST_COUNT  # a number that is plainly small is quicker to multiply by
            draw, fraction = rng.draw_from(fraction, left, is_big)
            takers = rooms - draw * QUARTER_ONES >> COUNT_BITS & QUARTER_ONES
            quarter, bit = divmod(job.pack[place] & LARGEST_COUNT, QUARTER_BITS)
            rooms, taken = rooms - takers, taken | takers << bit
            if job.ends_quarter[place]:
                seldom()
                sets, taken = with_taken(sets, taken, quarter), 0
    return sets


def deal(job: Job, lane: Lane, game: Game) -> None:
    """Starts the next deal in each lane that has finished its last. It is over at once if the lane has no more."""
    if game.over or not game.on_detour:
        hand_out(job, lane, game)
        start_play(job, lane, game)


def deal_cards(job: Job, lane: Lane, game: Game) -> None:
    """Fills the hands and `undealt`. The last holder, whether a seat or the undealt cards, gets whatever is left."""
    given, is_big = 0, pack_of(game.__class__).is_big
    for batch in range((job.holders - 2) // SEATS_A_PASS + 1):
        through = deal_through(job, lane, lane.room if game._hands_vary else job.room, SEATS_A_PASS * batch, is_big)
        for step in range(SEATS_A_PASS):
            seat = SEATS_A_PASS * batch + step
            if seat < game.players:
                game.hands[seat] = through[step] & ~given | job.fixed[seat]
                given = given | through[step] | job.fixed[seat]
    if job.holders == game.players:
        game.hands[game.players - 1] |= game.cards & ~given
    else:
        game.undealt = game.cards & ~given


def make_room(job: Job, lane: Lane, game: Game) -> None:
    """Asks the rules how many cards each seat gets in this deal."""
    size_hands(game)
    room = 0
    for seat in game.seats:
        to_deal = hand_size_of(game, seat) - count(job.fixed[seat])
        room += to_deal
        lane.room[seat] = room
        if lane.active and (to_deal < 0 or room > job.pack_size or not game.cards_each):
            fail(lane, game, codes.BAD_HAND_SIZE)


def _listed_number(job: Job, index: int) -> int:
    return load(job.numbers + 8 * index)


def name_streams(job: Job, lane: Lane, game: Game) -> None:
    number = job.first + lane.index
    if job.numbers and lane.active:
        number = in_each_lane(_listed_number, job, lane.index)
    lane.chance_a, lane.chance_b = rng.stream(job.seed, number, rng.DEALING, game.deals)
    lane.a, lane.b = rng.stream(job.seed, number, rng.RANDOM_PLAY + rng.PURPOSES * job.replica, game.deals)


def shuffle(job: Job, lane: Lane, game: Game) -> None:
    """Deals the cards of a cleared game whose dealer is known. This also runs as Python, on arrays of deals too."""
    name_streams(job, lane, game)
    if game._hands_vary:
        make_room(job, lane, game)
    deal_cards(job, lane, game)


def hand_out(job: Job, lane: Lane, game: Game) -> None:
    if not (game.in_match and game.deals):  # nothing passes from one single deal, or one match, to the next
        clear(game, lasting=True)
    dealer = dealer_to_come(game)
    clear(game, lasting=False)
    game.dealer = dealer
    lane.moves = 0
    if job.has_policies:
        lane.advised_seats = 0
        for slot in range(WORD_SLOTS):
            lane.words[slot] = 0
    if width() == 1:
        for seat in game.seats:
            lane.plays[seat] = 0
        lane.events = lane.snapshots_taken = 0
    shuffle(job, lane, game)


def write_hands(job: Job, lane: Lane, game: Game) -> None:
    """Deals the job's single deals without playing them. Each deal's row holds the seats' hands."""
    lane.index, pack = intrinsics.lane(), pack_of(game.__class__)
    while anywhere(lane.index < job.count):
        lane.active = lane.index < job.count
        hand_out(job, lane, game)
        if lane.active:
            for seat in game.seats:
                for column, number in enumerate(pack.as_int64s(game.hands[seat]), pack.int64s * seat):
                    store_adjacent(job.rows, column * job.count + lane.index, number)
        lane.index += width()


def start_play(job: Job, lane: Lane, game: Game) -> None:
    if width() == 1:
        remember_deal(lane, game)
    begin_deal(noting_card_events(lane, game))
    if game._hands_vary and lane.fault:
        game.over = True
    game.over = game.over or not lane.active
