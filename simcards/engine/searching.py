"""The steps that searching bots ask of a game. They work on worlds that the search has made up."""

from simcards.compiler.unsafe import run, single, view_of
from simcards.engine.bot_play import next_move, play_with_bots
from simcards.engine.job import WHOLE_WIN, Job, Lane
from simcards.engine.playing import check_turn, copy
from simcards.engine.random_play import play_at_random
from simcards.engine.running import score, win_share
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game, Seat, settle_deal
from simcards.model.strategy import CERTAIN, ahead


def enter(job: Job, lane: Lane, game: Game) -> None:
    """Sets the game to the asker's view of it, with the cards of `lane.world`."""
    copy(single(game, job.view), game)
    for seat in game.seats:
        game.hands[seat] = lane.world[seat]
    game.undealt = lane.world[MAX_SEATS]


def step(job: Job, lane: Lane, game: Game) -> None:
    """Makes `lane.move`, and leaves the next seat's legal moves in `lane.legal`."""
    if not job.plain:
        game.reveal(lane.move)
    game.play(lane.move)
    if not game.over:
        lane.legal = game.legal(game.hands[game.turn])
        check_turn(lane, game, lane.legal)


def suggest(job: Job, lane: Lane, game: Game) -> None:
    next_move(job, lane, game)


def play_out(job: Job, lane: Lane, game: Game) -> None:
    """Finishes the deal, at random or by `lane.choosers`, and leaves what the asker gets in `lane`.

    `points` is its score. `value` is the same, signed so that more is better; or, for a guided playout in a match, its
    chance of winning that, out of CERTAIN.
    """
    lane.moves = 0
    if job.plain:
        run(play_at_random, job, lane, game)
    else:
        run(play_with_bots, job, lane, game)
    run(score, job, lane, game)
    lane.points = game.scores[lane.asker]
    lane.value = -lane.points if game.low_wins else lane.points
    if game.in_match and not job.plain:
        winners = settle_deal(game)
        outlook = lane.edition.adviser("outlook") or plain_outlook
        if winners:
            lane.value = win_share(winners, lane.asker) * (CERTAIN // WHOLE_WIN)
        else:
            lane.value = outlook(view_of(game, False), lane.asker)


def plain_outlook(view: Game, seat: Seat) -> int:
    """The chance of finishing ahead of each rival in turn, where a lead counts for more as the end nears."""
    spread = max(view.target // 8 + (view.target - max(view.totals)) // 4, 4)
    chance = CERTAIN
    for rival in view.seats:
        if rival != seat:
            lead = view.totals[seat] - view.totals[rival]
            chance = chance * ahead(-lead if view.low_wins else lead, spread) // CERTAIN
    return chance


def weigh(job: Job, lane: Lane, game: Game) -> None:
    """Leaves in `lane.value` 0 for a world that does not fit, and else how plausible it is, out of CERTAIN."""
    lane.value = CERTAIN if game.fits() else 0
    plausibility = lane.edition.adviser("plausibility")
    if plausibility is not None and lane.value and lane.chooser:
        for seat in game.seats:
            if seat != lane.asker:
                suits = plausibility(view_of(game, False), seat, game.hands[seat] | lane.plays[seat])
                lane.value = max(lane.value * suits // CERTAIN, 1)
