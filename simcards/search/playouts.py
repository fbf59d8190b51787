"""Flat Monte Carlo: `mc` and `peek`, and the race that `expert` runs. All play many worlds out at once, in lanes."""

from simcards.model.fields import MAX_SEATS
from simcards.model.game import MAX_DECISIONS
from simcards.search.layout import BATCH, HOLDERS, MOVES, T
from simcards.search.raw import Work, halted, jitted, random_below, random_word, wide, words
from simcards.search.sampler import sample

CONFIDENCE = 2.5  # standard errors by which a move must trail to leave the race
NEGLIGIBLE = 0.004  # of a standard deviation of the outcome: a gain not worth more playouts
FIRST_LOOK = 4 * BATCH


@jitted
def record(work: Work, choice: int, value: int, points: int) -> None:
    work.tries[choice] += 1
    work.sums[choice] += value
    work.points[choice] += points
    work.point_squares[choice] += points * points


@jitted
def play_lanes(work: Work) -> None:
    """In each lane, enters the world, makes the move, and plays on to the end."""
    wide(work, work.wide_enter)
    wide(work, work.wide_step)
    wide(work, work.wide_play_out)
    for lane in range(work.width):
        work.fault = max(work.fault, words(work.wide_table)[T.fault * work.width + lane])


@jitted
def flat_search(work: Work, choices: int, worlds: int, peeks: bool) -> int:
    """Plays each move out once in each of so many worlds. Gives the move with the best total; of equals, any."""
    table, width, lane = words(work.wide_table), work.width, 0
    for world in range(worlds):
        if peeks:
            for holder in range(HOLDERS):
                work.world[holder] = work.truth[holder]
        else:
            sample(work, 0)
        for choice in range(choices):
            a, b = random_word(work), random_word(work)
            for place in range(lane, width if world == worlds - 1 and choice == choices - 1 else lane + 1):
                for holder in range(HOLDERS):  # the last playout also fills the lanes that are left over
                    table[(T.world + holder) * width + place] = work.world[holder]
                table[T.a * width + place], table[T.b * width + place] = a, b
                table[T.move * width + place] = work.moves[choice]
            work.lane_moves[lane] = choice
            lane += 1
            if lane == width or (world == worlds - 1 and choice == choices - 1):
                if halted(work):
                    return 0
                play_lanes(work)
                for done in range(lane):
                    value, points = table[T.value * width + done], table[T.points * width + done]
                    record(work, work.lane_moves[done], value, points)
                lane = 0
    chosen, equals = 0, 1
    for choice in range(1, choices):
        if work.sums[choice] > work.sums[chosen]:
            chosen, equals = choice, 1
        elif work.sums[choice] == work.sums[chosen]:
            equals += 1
            if random_below(work, equals) == 0:
                chosen = choice
    return chosen


@jitted
def play_batch(work: Work, choices: int, infer: int) -> None:
    """Samples BATCH worlds, and plays every move still in the race out in each, with the same luck."""
    table, width = words(work.wide_table), work.width
    for world in range(BATCH):
        sample(work, infer)
        for holder in range(HOLDERS):
            work.worlds[holder * BATCH + world] = work.world[holder]
        work.worlds[HOLDERS * BATCH + world] = random_word(work)
        work.worlds[(HOLDERS + 1) * BATCH + world] = random_word(work)
    for block in range(BATCH // width):
        first = block * width
        for lane in range(width):
            for holder in range(HOLDERS):
                table[(T.world + holder) * width + lane] = work.worlds[holder * BATCH + first + lane]
            table[T.a * width + lane] = work.worlds[HOLDERS * BATCH + first + lane]
            table[T.b * width + lane] = work.worlds[(HOLDERS + 1) * BATCH + first + lane]
        for choice in range(choices):
            if work.live[choice] and not halted(work):
                for lane in range(width):
                    table[T.move * width + lane] = work.moves[choice]
                play_lanes(work)
                for lane in range(width):
                    value = work.values[choice * BATCH + first + lane] = table[T.value * width + lane]
                    record(work, choice, value, table[T.points * width + lane])
    for one in range(choices):
        for other in range(choices):
            if work.live[one] and work.live[other]:
                for world in range(BATCH):
                    work.products[one * MOVES + other] += (
                        work.values[one * BATCH + world] * work.values[other * BATCH + world]
                    )


@jitted
def trails(work: Work, choice: int, leader: int) -> bool:
    """Whether, on the worlds that both were played in, a move is very unlikely to be usefully better than the
    leader."""
    worlds, own = work.tries[leader], work.products[leader * MOVES + leader]
    gap = (work.sums[leader] - work.sums[choice]) / worlds
    squares = own - 2 * work.products[leader * MOVES + choice] + work.products[choice * MOVES + choice]
    spread = max(own / worlds - (work.sums[leader] / worlds) * (work.sums[leader] / worlds), 0.0)
    noise = (
        squares / worlds - gap * gap + spread / worlds
    ) / worlds  # the last term allows for a rare case not yet met
    slack = gap * gap + NEGLIGIBLE * NEGLIGIBLE * spread
    return slack >= CONFIDENCE * CONFIDENCE * noise


@jitted
def race(work: Work, choices: int, budget: int, favourite: int, infer: int) -> int:
    """Spends up to `budget` guided playouts, dropping moves as they fall behind. Ties go to the `favourite`."""
    for cell in range(MAX_SEATS * MAX_DECISIONS * work.width):
        words(work.wide_table)[T.choosers * work.width + cell] = work.guide
    for one in range(choices):
        work.live[one] = 1
        for other in range(choices):
            work.products[one * MOVES + other] = 0
    leader, running = favourite, choices
    while budget > 0 and (running > 1 or work.exhaustive) and not halted(work):
        play_batch(work, choices, infer)
        budget -= running * BATCH
        for choice in range(choices):
            if work.live[choice] and work.sums[choice] > work.sums[leader]:
                leader = choice
        if work.tries[leader] >= FIRST_LOOK and not work.exhaustive:
            for choice in range(choices):
                if work.live[choice] and choice != leader and trails(work, choice, leader):
                    work.live[choice] = 0
                    running -= 1
    return leader
