"""The steps that searching bots ask of a game. They work on worlds that the search has made up."""

from simcards.compiler.frontend.intrinsics import single, width
from simcards.engine.checks import check_turn
from simcards.engine.game_loop import aim, play_and_score, win_share
from simcards.engine.job import WHOLE_WIN, Job, Lane
from simcards.engine.move_helpers import bots_view, copy, is_among_words, is_chance, remember_word
from simcards.model.decisions import Seat, Seats
from simcards.model.game import Game
from simcards.model.places import HiddenCards, hidden_places, known_to, set_cards
from simcards.model.roles import MATCH_DEALS, name_for
from simcards.model.sides import is_cooperative, signed, with_partners
from simcards.model.steps import WORD_SLOTS, settle_deal
from simcards.model.strategy import CERTAIN, ahead, ahead_of_both

# The lead that is kept 3 times in 4 is these fractions of the target and of the points still to go, and at least this.
TARGET_PART, TO_GO_PART, LEAST_SPREAD = 8, 4, 4
RANGE_PART = 16  # in a match of so many deals, it is this fraction of the score range for each deal to come


def match_chance(job: Job, lane: Lane, game: Game, winners: Seats, seat: Seat) -> int:
    """Gives a seat's chance of winning the match, out of CERTAIN, once the deal is settled."""
    if winners:
        return win_share(game, winners, seat, in_match=True) * CERTAIN // WHOLE_WIN
    outlook = lane.definition.adviser("outlook")
    if outlook is None:
        return plain_outlook(game, seat, safe_lead(job, game))
    return outlook(bots_view(game, False), seat)


def safe_lead(job: Job, game: Game) -> int:
    """Gives the lead that is kept 3 times in 4. It shrinks as the end nears."""
    length = name_for(game.__class__, MATCH_DEALS)
    if length:
        deals_left = getattr(game, length) - game.deals
        return max((job.highest_score - job.lowest_score) * (1 + deals_left) // RANGE_PART, 1)
    return max(game.target // TARGET_PART + (game.target - max(game.totals)) // TO_GO_PART, LEAST_SPREAD)


def plain_outlook(game: Game, seat: Seat, spread: int) -> int:
    """Gives the chance of finishing ahead of every rival side. Without rivals, it grows with the totals."""
    if is_cooperative(game):
        return ahead(signed(game, sum(game.totals)), spread * game.players)
    chance, counted = CERTAIN, with_partners(game, 1 << seat, in_match=True)
    for rival in game.seats:
        if not counted >> rival & 1:
            lead = game.totals[seat] - game.totals[rival]
            chance = ahead_of_both(chance, ahead(signed(game, lead), spread))
            counted |= with_partners(game, 1 << rival, in_match=True)
    return chance


def enter(job: Job, lane: Lane, game: Game) -> None:
    """Sets the game to the observer's view of it, with the cards of `lane.world`."""
    copy(single(game, job.seen), game)
    for place in hidden_places(game.__class__):
        for seat in place.owners(game):
            set_cards(game, place, seat, lane.world[place.number + seat])
    if job.has_policies:
        for slot in range(WORD_SLOTS):
            lane.words[slot] = job.words_seen[slot]


def step(job: Job, lane: Lane, game: Game) -> None:
    """Makes `lane.move`. Leaves the moves that may follow in `lane.legal`, and whether chance picks among them."""
    if not job.plain:
        game.reveal(lane.move)
        remember_word(job, lane, game)
    of_a_card = not is_among_words(game)
    game.play(lane.move)
    if width() == 1 and issubclass(game.__class__, HiddenCards):
        lane.move_unseen = of_a_card and lane.move & game.cards & ~known_to(game, lane.observer) != 0
    if not game.over:
        lane.legal, lane.by_chance = game.legal(game.hands[game.turn]), is_chance(game)
        check_turn(lane, game, lane.legal)


def play_out(job: Job, lane: Lane, game: Game) -> None:
    """Finishes the deal, at random or by `lane.choosers`, and leaves what the observer gets in `lane`.

    `points` is its score. `value` is what it aims at. For a guided playout in a match, that is its chance of winning
    the match, out of CERTAIN.
    """
    lane.moves = 0
    lane.chance_a, lane.chance_b = lane.b, lane.a  # so that chance, like random play, is fresh in every playout
    play_and_score(job, lane, game)
    lane.points = game.scores[lane.observer]
    lane.value = aim(job, lane, game, lane.observer)
    if width() == 1:  # for the tree
        for seat in game.seats:
            lane.aims[seat] = aim(job, lane, game, seat)
    if game.in_match and not job.plain:
        lane.value = match_chance(job, lane, game, settle_deal(game), lane.observer)


def weigh(job: Job, lane: Lane, game: Game) -> None:
    """Leaves in `lane.value` 0 for a world that does not fit, and else how plausible it is, out of CERTAIN."""
    lane.value = CERTAIN if game.fits() else 0
    plausibility = lane.definition.adviser("plausibility")
    if plausibility is not None and lane.value and lane.infers:
        for seat in game.seats:
            if seat != lane.observer:
                likely = plausibility(bots_view(game, False), seat, game.hands[seat] | lane.plays[seat])
                lane.value = max(lane.value * likely // CERTAIN, 1)
