"""The unit of work: play `count` deals or matches, and give their sums, rows, payoffs or logs.

Each lane takes every `width()`-th game, and starts its next match as soon as one ends.
"""

from collections.abc import Callable

from simcards.compiler.frontend import intrinsics
from simcards.compiler.frontend.intrinsics import anywhere, call, load, run, store, store_adjacent, width
from simcards.engine import job as codes
from simcards.engine.bot_play import play_with_bots
from simcards.engine.checks import check_scores, check_sides, check_term, check_winners, fail
from simcards.engine.dealing import clear, deal
from simcards.engine.job import SUMS_OF_A_MEASURE, WHOLE_WIN, Job, Lane
from simcards.engine.move_helpers import bots_view, log_hands
from simcards.engine.rounds import play_unwatched
from simcards.model.columns import fact_stems, facts, measures, pooled_facts
from simcards.model.decisions import Seat, Seats
from simcards.model.fields import MAX_SEATS, split_halves
from simcards.model.game import Game
from simcards.model.sides import (
    AIM_SCALE,
    EXACT_SCALE,
    count_sides,
    deal_winners,
    is_cooperative,
    plain_aim,
    signed,
    with_partners,
)
from simcards.model.steps import score_deal, settle_deal

_SHARES = (0, *(WHOLE_WIN // winners for winners in range(1, MAX_SEATS + 1)))


def win_share(game: Game, winners: Seats, seat: Seat, in_match: bool) -> int:
    """Gives the share of a seat's side, out of WHOLE_WIN."""
    return _SHARES[count_sides(game, winners, in_match)] if winners >> seat & 1 else 0


def aim(job: Job, lane: Lane, game: Game, seat: Seat, scale: int = AIM_SCALE) -> int:
    """Gives what a seat's bot tries to make large in a scored deal. Only a mean over seats is multiplied by `scale`.

    Without rivals, success breaks ties for a bot, though not in a measurement, which asks in another scale.
    """
    own_aim = lane.definition.adviser("aim")
    if own_aim is not None:
        return own_aim(bots_view(game, False), seat)
    if is_cooperative(game) and scale == AIM_SCALE:
        return plain_aim(game, seat, True, codes.SHARED_SCALE) + (deal_winners(game) != 0)
    return plain_aim(game, seat, job.aims_at_lead, scale)


def add_sums(lane: Lane, game: Game, in_match: bool, winners: Seats) -> None:
    lane.move_sum += lane.match_moves if in_match else lane.moves
    for seat in game.seats:
        points, share = game.totals[seat] if in_match else game.scores[seat], win_share(game, winners, seat, in_match)
        if in_match:
            check_term(lane, game, points)
        lane.score_sums[seat] += points
        lane.score_squares[seat] += points * points
        lane.win_sums[seat] += share
        lane.win_squares[seat] += share * share


def add_measures(lane: Lane, game: Game, in_match: bool) -> None:
    """Adds a game to the sums of each measure. The facts about a deal are the game's, and those about a match the
    lane's."""
    for number, measure in enumerate(measures(game.__class__, in_match)):
        top, bottom = measure.terms(lane if in_match else game, game.seats, pooled_facts(game.__class__, measure))
        check_term(lane, game, top)
        check_term(lane, game, bottom)
        for place, term in enumerate((top, bottom, top * top, top * bottom, bottom * bottom)):
            lane.measure_sums[SUMS_OF_A_MEASURE * number + place] += term


def label_number(word: int | str, labels: tuple[str, ...]) -> int:
    """Gives a word's place among the labels, or their number if it is none of them."""
    return len(labels) + sum(place - len(labels) for place, label in enumerate(labels) if word == label)


def write_cell(job: Job, lane: Lane, table: int, column: int, value: int) -> None:
    """Writes this game's cell of one column, in the array at the address `table`."""
    if job.in_match or job.postpones:  # the lanes are at different games
        store(table, column * job.count + lane.index, value)
    else:
        store_adjacent(table, column * job.count + lane.index, value)


def write_payoffs(job: Job, lane: Lane, game: Game, in_match: bool, winners: Seats) -> None:
    """Writes each seat's share of a match. For a deal it writes each seat's score, and then each seat's aim. More is
    better in all of them."""
    for seat in game.seats:
        if in_match:
            write_cell(job, lane, job.payoffs, seat, win_share(game, winners, seat, True))
        else:
            write_cell(job, lane, job.payoffs, seat, signed(game, game.scores[seat]))
            write_cell(job, lane, job.payoffs, game.players + seat, aim(job, lane, game, seat, EXACT_SCALE))


Put = Callable[[Job, Lane, int, int], int]  # writes one cell of a row, and gives the next column


def put_in_games_row(job: Job, lane: Lane, column: int, value: int) -> int:
    write_cell(job, lane, job.rows, column, value)
    return column + 1


def write_row(job: Job, lane: Lane, game: Game, in_match: bool, winners: Seats, put: Put, column: int) -> int:
    """Writes a game's cells from this column on, in the order of `columns.columns`. Gives the next column."""
    for seat in game.seats:
        column = put(job, lane, column, game.totals[seat] if in_match else game.scores[seat])
    for seat in game.seats:
        column = put(job, lane, column, win_share(game, winners, seat, in_match))
    column = put(job, lane, column, lane.match_moves if in_match else lane.moves)
    if in_match:
        for measure in measures(game.__class__, True):
            column = put(job, lane, column, getattr(lane, measure.of))
    if game.recording:
        column = write_facts(job, lane, game, in_match, put, column)
    return column


def write_facts(job: Job, lane: Lane, game: Game, in_match: bool, put: Put, column: int) -> int:
    for name, spec in facts(game.__class__, in_match):
        parts = len(fact_stems(game.__class__, name))
        for part in range(parts):
            for value in getattr(game, name) if spec.by_seat else (getattr(game, name),):
                cell = label_number(value, spec.labels) if spec.labels else value
                column = put(job, lane, column, split_halves(cell)[part] if parts > 1 else cell)
    return column


FIRST_DEAL_TO_TRAIL = 2  # being last after a single deal makes no comeback


def conclude(job: Job, lane: Lane, game: Game, in_match: bool, winners: Seats) -> None:
    """Counts a finished game, and moves the lane on to its next."""
    add_sums(lane, game, in_match, winners)
    add_measures(lane, game, in_match)
    if job.rows:
        write_row(job, lane, game, in_match, winners, put_in_games_row, 0)
    if job.payoffs:
        write_payoffs(job, lane, game, in_match, winners)
    if job.log:
        store(job.log, lane.index * job.log_room, lane.logged)
    lane.logged = 1
    if not (lane.is_checked and lane.fault):
        lane.index += width()


def follow_lead(lane: Lane, game: Game, winners: Seats) -> None:
    if is_cooperative(game):
        return
    leaders = winners or with_partners(game, game.leaders(), in_match=True)
    check_winners(lane, game, leaders)
    lane.lead_changes += lane.leaders != 0 and not leaders & lane.leaders
    for seat in game.seats:
        if not lane.leaders >> seat & 1:
            lane.led_since[seat] = game.deals
    lane.leaders = leaders
    last = with_partners(game, game.worst(game.totals), in_match=True)
    if game.deals >= FIRST_DEAL_TO_TRAIL and count_sides(game, last, in_match=True) == 1:
        # Some games can be won by finishing last, and such a winner has not come back.
        lane.trailed = lane.trailed & ~last if winners else lane.trailed | last


def note_match(lane: Lane, game: Game, winners: Seats) -> None:
    """Sets the facts of a finished match."""
    lane.deals, lane.tied = game.deals, count_sides(game, winners, in_match=True) > 1
    lane.comeback = lane.trailed & winners != 0
    lane.decided_at = game.deals
    for seat in game.seats:
        if winners >> seat & 1 and not is_cooperative(game):
            lane.decided_at = min(lane.decided_at, lane.led_since[seat])


def finish_match(job: Job, lane: Lane, game: Game, winners: Seats) -> None:
    note_match(lane, game, winners)
    conclude(job, lane, game, True, winners)
    clear(game, lasting=True)
    lane.match_moves = lane.leaders = lane.lead_changes = lane.trailed = 0


def score(job: Job, lane: Lane, game: Game) -> None:
    sound = not lane.is_checked or (lane.active and game.over and not lane.fault)
    postponed = game.on_detour and not game.over
    if sound and not postponed:
        score_deal(game)


def announce_deal(job: Job, lane: Lane, game: Game, winners: Seats) -> None:
    if job.after_deal:
        lane.winners, lane.asks_policy = winners, True
        call(job.after_deal, job, lane, game)


def finish_deal(job: Job, lane: Lane, game: Game) -> None:
    if not (lane.active and game.over) or lane.fault:
        return
    check_scores(job, lane, game)
    check_sides(lane, game)
    if not game.in_match:
        announce_deal(job, lane, game, 0)
        conclude(job, lane, game, False, deal_winners(game))
        return
    winners = settle_deal(game)
    announce_deal(job, lane, game, winners)
    lane.match_moves += lane.moves
    follow_lead(lane, game, winners)
    if winners:
        finish_match(job, lane, game, winners)
    elif game.deals >= job.most_deals:
        fail(lane, game, codes.ENDLESS_MATCH)


def play_and_score(job: Job, lane: Lane, game: Game) -> None:
    if job.plain:
        run(play_unwatched, job, lane, game)
    else:
        run(play_with_bots, job, lane, game)
    run(score, job, lane, game)


def play_games(job: Job, lane: Lane, game: Game) -> None:
    lane.index, lane.logged = intrinsics.lane(), 1  # a log starts with its length
    while anywhere(lane.index < job.count) and not (anywhere(lane.fault) or job.failed_check or load(job.stop)):
        lane.active = lane.index < job.count
        run(deal, job, lane, game)
        if job.log and lane.active:
            log_hands(job, lane, game)
        play_and_score(job, lane, game)
        run(finish_deal, job, lane, game)
