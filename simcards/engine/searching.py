"""The steps that searching bots ask of a game. They work on worlds that the search has made up."""

from simcards.compiler.unsafe import run, single, width
from simcards.engine.aims import aim, match_chance
from simcards.engine.bot_play import next_move, play_with_bots
from simcards.engine.checks import check_turn
from simcards.engine.job import Job, Lane
from simcards.engine.playing import copy, is_chance
from simcards.engine.random_play import play_at_random
from simcards.engine.running import score
from simcards.engine.watching import bots_view
from simcards.model.game import Game
from simcards.model.hidden import HiddenCards, known_to
from simcards.model.places import hidden_places, set_cards
from simcards.model.steps import noting_word, settle_deal
from simcards.model.strategy import CERTAIN


def enter(job: Job, lane: Lane, game: Game) -> None:
    """Sets the game to the asker's view of it, with the cards of `lane.world`."""
    copy(single(game, job.seen), game)
    for place in hidden_places(game.__class__):
        for seat in game.seats if place.by_seat else (0,):
            set_cards(game, place, seat, lane.world[place.number + seat])
    lane.recent = lane.recent_in_view


def step(job: Job, lane: Lane, game: Game) -> None:
    """Makes `lane.move`. Leaves the moves that may follow in `lane.legal`, and whether chance picks among them."""
    if not job.plain:
        game.reveal(lane.move)
    of_a_card = not any(game.decision == kind.name for kind in game.decisions if kind.words)
    if width() == 1:
        lane.recent = noting_word(lane.recent, game, lane.move)
    game.play(lane.move)
    if width() == 1 and issubclass(game.__class__, HiddenCards):
        lane.move_unseen = of_a_card and lane.move & game.cards & ~known_to(game, lane.asker) != 0
    if not game.over:
        lane.legal, lane.by_chance = game.legal(game.hands[game.turn]), is_chance(game)
        check_turn(lane, game, lane.legal)


def suggest(job: Job, lane: Lane, game: Game) -> None:
    """Leaves in `lane.move` what `lane.choosers` would play."""
    next_move(job, lane, game)


def play_out(job: Job, lane: Lane, game: Game) -> None:
    """Finishes the deal, at random or by `lane.choosers`, and leaves what the asker gets in `lane`.

    `points` is its score. `value` is what it aims at; or, for a guided playout in a match, its chance
    of winning that, out of CERTAIN.
    """
    lane.moves = 0
    lane.chance_a, lane.chance_b = lane.b, lane.a  # so that chance, like random play, is fresh in every playout
    if job.plain:
        run(play_at_random, job, lane, game)
    else:
        run(play_with_bots, job, lane, game)
    run(score, job, lane, game)
    lane.points = game.scores[lane.asker]
    lane.value = aim(lane, game, lane.asker)
    if width() == 1:  # for the tree
        for seat in game.seats:
            lane.aims[seat] = aim(lane, game, seat)
    if game.in_match and not job.plain:
        lane.value = match_chance(job, lane, game, settle_deal(game), lane.asker)


def weigh(job: Job, lane: Lane, game: Game) -> None:
    """Leaves in `lane.value` 0 for a world that does not fit, and else how plausible it is, out of CERTAIN."""
    lane.value = CERTAIN if game.fits() else 0
    plausibility = lane.definition.adviser("plausibility")
    if plausibility is not None and lane.value and lane.infers:
        for seat in game.seats:
            if seat != lane.asker:
                likely = plausibility(bots_view(game, False), seat, game.hands[seat] | lane.plays[seat])
                lane.value = max(lane.value * likely // CERTAIN, 1)
