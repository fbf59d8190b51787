"""The steps that searching bots ask of a game. They work on worlds that the search has made up."""

from simcards.core.engine.playing import check_turn, next_move, play_at_random, play_with_bots
from simcards.core.engine.running import win_share
from simcards.core.game import Game, Seat, make_move, score_deal, settle_deal
from simcards.core.job import WHOLE_WIN, Job, Table
from simcards.core.strategy import CERTAIN
from simcards.core.unsafe import run, view_of


def step(job: Job, table: Table, game: Game) -> None:
    """Makes `table.move`, and leaves the next seat's legal moves in `table.legal`."""
    make_move(game, table.move)
    if not game.over:
        table.legal = game.legal(game.hands[game.turn])
        check_turn(table, game, table.legal)


def suggest(job: Job, table: Table, game: Game) -> None:
    next_move(job, table, game)


def appraise(job: Job, table: Table, game: Game) -> None:
    """Scores a finished deal, and leaves in `table.value` the asker's score, signed so that more is better."""
    score_deal(game)
    table.value = -game.scores[table.asker] if game.low_wins else game.scores[table.asker]


def random_playout(job: Job, table: Table, game: Game) -> None:
    run(play_at_random, job, table, game)
    run(appraise, job, table, game)


def guided_playout(job: Job, table: Table, game: Game) -> None:
    """Plays on by `table.policies`. In a match the value is the asker's chance of winning it, out of CERTAIN."""
    table.moves = 0
    run(play_with_bots, job, table, game)
    run(appraise, job, table, game)
    if game.in_match:
        winners = settle_deal(game)
        outlook = table.edition.adviser("outlook") or plain_outlook
        if winners:
            table.value = win_share(winners, table.asker) * (CERTAIN // WHOLE_WIN)
        else:
            table.value = outlook(view_of(game, False), table.asker)


def plain_outlook(view: Game, seat: Seat) -> int:
    """The chance of finishing ahead of each rival in turn, where a lead counts for more as the end nears."""
    spread = max(view.target // 8 + (view.target - max(view.totals)) // 4, 4)
    chance = CERTAIN
    for rival in view.seats:
        if rival != seat:
            lead = view.totals[seat] - view.totals[rival]
            chance = chance * ahead(-lead if view.low_wins else lead, spread) // CERTAIN
    return chance


def ahead(lead: int, spread: int) -> int:
    """An S-shaped chance, out of CERTAIN, of keeping a lead: 3 in 4 where it equals `spread`."""
    return CERTAIN // 2 + CERTAIN // 2 * lead // (abs(lead) + spread)


def weigh(job: Job, table: Table, game: Game) -> None:
    """Leaves in `table.value` 0 for a world that does not fit, and else how plausible it is, out of CERTAIN."""
    table.value = CERTAIN if game.fits() else 0
    plausibility = table.edition.adviser("plausibility")
    if plausibility is not None and table.value and table.policy:
        for seat in game.seats:
            if seat != table.asker:
                suits = plausibility(view_of(game, False), seat, game.hands[seat] | table.plays[seat])
                table.value = max(table.value * suits // CERTAIN, 1)
