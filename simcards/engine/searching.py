"""The steps that searching bots ask of a game. They work on worlds that the search has made up."""

from simcards.compiler.unsafe import run, single, view_of
from simcards.engine.bot_play import next_move, play_with_bots
from simcards.engine.checks import check_turn
from simcards.engine.job import WHOLE_WIN, Job, Lane
from simcards.engine.playing import copy, is_chance
from simcards.engine.random_play import play_at_random
from simcards.engine.running import score
from simcards.engine.totalling import win_share
from simcards.model.decisions import Seat
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game
from simcards.model.steps import settle_deal
from simcards.model.strategy import CERTAIN, ahead

# The lead that is kept 3 times in 4 is these fractions of the target and of the points still to go, and at least this.
TARGET_PART, TO_GO_PART, LEAST_SPREAD = 8, 4, 4


def enter(job: Job, lane: Lane, game: Game) -> None:
    """Sets the game to the asker's view of it, with the cards of `lane.world`."""
    copy(single(game, job.view), game)
    for seat in game.seats:
        game.hands[seat] = lane.world[seat]
    game.undealt = lane.world[MAX_SEATS]


def step(job: Job, lane: Lane, game: Game) -> None:
    """Makes `lane.move`. Leaves the moves that may follow in `lane.legal`, and whether chance picks among them."""
    if not job.plain:
        game.reveal(lane.move)
    game.play(lane.move)
    if not game.over:
        lane.legal, lane.by_chance = game.legal(game.hands[game.turn]), is_chance(game)
        check_turn(lane, game, lane.legal)


def suggest(job: Job, lane: Lane, game: Game) -> None:
    """Leaves in `lane.move` what `lane.choosers` would play."""
    next_move(job, lane, game)


def play_out(job: Job, lane: Lane, game: Game) -> None:
    """Finishes the deal, at random or by `lane.choosers`, and leaves what the asker gets in `lane`.

    `points` is its score. `value` is the same, signed so that more is better; or, for a guided playout in a match, its
    chance of winning that, out of CERTAIN.
    """
    lane.moves = 0
    lane.chance_a, lane.chance_b = lane.b, lane.a  # so that chance, like random play, is fresh in every playout
    if job.plain:
        run(play_at_random, job, lane, game)
    else:
        run(play_with_bots, job, lane, game)
    run(score, job, lane, game)
    lane.points = game.scores[lane.asker]
    lane.value = -lane.points if game.low_wins else lane.points
    if game.in_match and not job.plain:
        lane.value = match_chance(lane, game)


def match_chance(lane: Lane, game: Game) -> int:
    """The asker's chance of winning the match, out of CERTAIN, once this deal is added to it."""
    winners = settle_deal(game)
    if winners:
        return win_share(winners, lane.asker) * (CERTAIN // WHOLE_WIN)
    outlook = lane.edition.adviser("outlook") or plain_outlook
    return outlook(view_of(game, False), lane.asker)


def plain_outlook(view: Game, seat: Seat) -> int:
    """The chance of finishing ahead of each rival in turn, where a lead counts for more as the end nears."""
    spread = max(view.target // TARGET_PART + (view.target - max(view.totals)) // TO_GO_PART, LEAST_SPREAD)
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
    if plausibility is not None and lane.value and lane.infers:
        for seat in game.seats:
            if seat != lane.asker:
                likely = plausibility(view_of(game, False), seat, game.hands[seat] | lane.plays[seat])
                lane.value = max(lane.value * likely // CERTAIN, 1)
