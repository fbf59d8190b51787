"""Has `learned` and `heuristic` play the Gin Rummy of examples/gin_rummy.py against OpenSpiel's simple Gin bot.

python benchmarks/gin.py [DEALS]

It needs the `bench` extra. Each deal is played from both seats, and every move is also made in OpenSpiel, whose scores
count. `referee.py` uses the same translation of moves.
"""

import runpy
import statistics
import sys
from functools import cache

from common import ROOT, head, row

import simcards.plugin as sc
from simcards.catalog.plugins import read_plugins
from simcards.catalog.referee import Move, parse_move
from simcards.catalog.setup import make_setup
from simcards.stepping.bot_query import BotQuery
from simcards.stepping.game_state import GameState

PLUGIN = ROOT / "examples" / "gin_rummy.py"
DEALS = 1000
CARDS = [rank + suit for suit in "SCDH" for rank in "A23456789TJQK"]  # by OpenSpiel's numbers
UPCARD, STOCK, PASS, KNOCK, FIRST_MELD = range(52, 57)
DRAWS = {UPCARD: "draw:upcard", STOCK: "draw:stock", PASS: "draw:pass"}
DEALT = 20
DEALER = 1  # OpenSpiel's seat 0 moves first


def simple_bots(game):
    import pyspiel

    return [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), seat) for seat in range(2)]


@cache
def _melds():
    import pyspiel

    return runpy.run_path(str(PLUGIN))["MELDS"], pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)


def is_showdown(state):
    """Says whether the knocker has discarded. From there on, our game has no more choices."""
    phase = state.current_phase().name
    return phase == "LAYOFF" or (phase == "KNOCK" and len(state.hands()[state.current_player()]) <= 10)


def knockers_action(state, laid):
    """Lays the next meld of our way to meld, leaving none of its cards stranded. OpenSpiel has no runs of six."""
    melds, utils = _melds()
    hand = sc.cards([CARDS[card] for card in state.hands()[state.current_player()]])
    for action in (action for action in state.legal_actions() if action >= FIRST_MELD):
        meld = sc.cards([CARDS[card] for card in utils.int_to_meld[action - FIRST_MELD]])
        for cards, melded in ((hand & laid.sets, melds.sets), (hand & laid.runs, melds.runs)):
            if melded(meld) == meld == meld & cards and melded(cards ^ meld) == cards ^ meld:
                return action
    return PASS


def best_ending(state, seat):
    """Gives the finished game in which the seat has laid off and melded best, by trying every way in OpenSpiel."""
    if state.is_terminal():
        return state
    endings = (best_ending(state.child(action), seat) for action in state.legal_actions())
    return max(endings, key=lambda ending: ending.returns()[seat])


def lay_hand(state):
    """Gives the state once the seat to move has played its part of the showdown as our rules do."""
    seat, (melds, utils) = state.current_player(), _melds()
    if state.current_phase().name == "LAYOFF":
        return best_ending(state, seat)
    hand = state.hands()[seat]
    laid = melds.best(sc.cards([CARDS[card] for card in hand]))
    while state.current_player() == seat:
        state = state.child(knockers_action(state, laid))
    assert state.deadwood()[seat] == utils.min_deadwood(hand)
    return state


def our_moves(state, action):
    """Translates an action that is about to be made, between the deal and the showdown."""
    phase = state.current_phase().name
    if phase == "DEAL":
        return [f"stock:{CARDS[action]}"]
    if action < UPCARD:
        return [CARDS[action], "end:knock" if phase == "KNOCK" else "end:turn"]
    if action == KNOCK:
        return [DRAWS[UPCARD]] if phase == "WALL" else []
    return [] if (phase, action) == ("FIRST_UPCARD", STOCK) else [DRAWS[action]]


def their_actions(state, moves):
    """Gives the actions that make the first of these moves."""
    phase, (first, *later) = state.current_phase().name, moves
    if first.startswith("stock:"):
        return [STOCK] * (phase == "FIRST_UPCARD") + [CARDS.index(first[6:])]
    if first in CARDS:
        return [KNOCK] * (phase == "DISCARD" and later[0] == "end:knock") + [CARDS.index(first)]
    if (phase, first) == ("WALL", DRAWS[UPCARD]):
        return [KNOCK]
    return [action for action, move in DRAWS.items() if move == first]


def their_moves(state, simple_bot):
    """Gives the simple bot's next moves. It knocks before it discards, and we do so after."""
    action = simple_bot.step(state)
    if moves := our_moves(state, action):
        return moves
    knocking = state.child(action)
    return our_moves(knocking, simple_bot.step(knocking))


def lead_in(game, query, simple_seat, number):
    """Plays one deal, and gives our bot's score less the simple bot's. OpenSpiel numbers the seats the other way."""
    ours, state, followed = GameState(query.setup, number), game.new_initial_state(), 0
    simple_bot = simple_bots(game)[simple_seat]
    for card in sc.card_names(ours.deal.hands[1]) + sc.card_names(ours.deal.hands[0]):
        state.apply_action(CARDS.index(card))
    while True:
        while ours.turn == simple_seat:
            ours = ours.after(query.move_in_game(ours.referee, number))
        moves = list(map(ours.text_of, ours.deal.moves[followed:]))
        for made in range(len(moves)):
            for action in their_actions(state, moves[made:]):
                state.apply_action(action)
        followed += len(moves)
        if ours.over:
            break
        for move in their_moves(state, simple_bot):
            ours = ours.after(Move(ours.turn, *parse_move(type(ours.game), move)))
    while not state.is_terminal():
        state = state.child(simple_bot.step(state)) if state.current_player() == simple_seat else lay_hand(state)
    return state.returns()[1 - simple_seat]


def main(count):
    import pyspiel

    game = pyspiel.load_game("gin_rummy")
    head("against the simple bot", "deals", "lead a deal", "95% interval", "won", "lost")
    for bot in ("learned", "heuristic"):
        query = BotQuery(make_setup("gin-rummy", bots=bot, plugins=read_plugins([PLUGIN])))
        pairs = [[lead_in(game, query, seat, number) for seat in range(2)] for number in range(count)]
        means, leads = list(map(statistics.fmean, pairs)), [lead for pair in pairs for lead in pair]
        mean, reach = statistics.fmean(means), 1.96 * statistics.stdev(means) / count**0.5
        won, lost = (f"{statistics.fmean(sign * lead > 0 for lead in leads):.1%}" for sign in (1, -1))
        row(bot, len(leads), f"{mean:+.1f}", f"{mean - reach:+.1f} to {mean + reach:+.1f}", won, lost)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else DEALS)
