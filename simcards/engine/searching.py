"""The steps that searching bots ask of a game. They work on worlds that the search has made up."""

from simcards.compiler.unsafe import run, single, view_of
from simcards.engine.bot_play import next_move, play_with_bots
from simcards.engine.job import WHOLE_WIN, Job, Table
from simcards.engine.playing import check_turn, copy
from simcards.engine.random_play import play_at_random
from simcards.engine.running import score, win_share
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game, Seat, settle_deal
from simcards.model.strategy import CERTAIN, ahead


def enter(job: Job, table: Table, game: Game) -> None:
    """Sets the game to the asker's view of it, with the cards of `table.world`."""
    copy(single(game, job.view), game)
    for seat in game.seats:
        game.hands[seat] = table.world[seat]
    game.undealt = table.world[MAX_SEATS]


def step(job: Job, table: Table, game: Game) -> None:
    """Makes `table.move`, and leaves the next seat's legal moves in `table.legal`."""
    if not job.plain:
        game.reveal(table.move)
    game.play(table.move)
    if not game.over:
        table.legal = game.legal(game.hands[game.turn])
        check_turn(table, game, table.legal)


def suggest(job: Job, table: Table, game: Game) -> None:
    next_move(job, table, game)


def play_out(job: Job, table: Table, game: Game) -> None:
    """Finishes the deal, at random or by `table.choosers`, and leaves what the asker gets in `table`.

    `points` is its score. `value` is the same, signed so that more is better; or, for a guided playout in a match, its
    chance of winning that, out of CERTAIN.
    """
    table.moves = 0
    if job.plain:
        run(play_at_random, job, table, game)
    else:
        run(play_with_bots, job, table, game)
    run(score, job, table, game)
    table.points = game.scores[table.asker]
    table.value = -table.points if game.low_wins else table.points
    if game.in_match and not job.plain:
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


def weigh(job: Job, table: Table, game: Game) -> None:
    """Leaves in `table.value` 0 for a world that does not fit, and else how plausible it is, out of CERTAIN."""
    table.value = CERTAIN if game.fits() else 0
    plausibility = table.edition.adviser("plausibility")
    if plausibility is not None and table.value and table.chooser:
        for seat in game.seats:
            if seat != table.asker:
                suits = plausibility(view_of(game, False), seat, game.hands[seat] | table.plays[seat])
                table.value = max(table.value * suits // CERTAIN, 1)
