"""Has `check` judge OpenSpiel's own games of Hearts, Spades, Euchre and Gin Rummy, with their scores.

python benchmarks/referee.py [GAMES [NAME]]

It needs the `bench` extra, and exits with 1 if any game is refused. To show that it can fail, it also spoils each
record in two ways, and requires that both are refused.
"""

import random
import sys
from dataclasses import dataclass

import gin
import pyspiel
from common import head, row

import simcards

GAMES = 2000
RANKS = "23456789TJQKA"
SEATS = range(4)
LAST_SEAT = 3  # OpenSpiel's seat 0 passes and bids first, so this one is the dealer


@dataclass(frozen=True)
class Action:
    seat: int  # negative for chance
    number: int
    text: str


def play_at_random(game, generator):
    """Gives the actions, and each seat's return."""
    state, actions = game.new_initial_state(), []
    while not state.is_terminal():
        number = generator.choice(state.legal_actions())
        actions.append(Action(state.current_player(), number, state.action_to_string(number)))
        state.apply_action(number)
    return actions, [round(value) for value in state.returns()]


def dealt_in_turn(cards, first=0):
    return [cards[(seat - first) % 4 :: 4] for seat in SEATS]


def hearts_record(actions, returns):
    """A return is 26 less the penalty."""
    passing = {"No Pass": "none", "Left": "left", "Across": "across", "Right": "right"}[actions[0].text]
    passes = 0 if passing == "none" else 12
    moves = [[one.seat, f"pass:{one.text}" if made < passes else one.text] for made, one in enumerate(actions[53:])]
    hands, scores = dealt_in_turn([one.text for one in actions[1:53]]), [26 - value for value in returns]
    return {"rules": {"passing": passing}, "dealer": LAST_SEAT, "hands": hands, "moves": moves, "scores": scores}


def spades_record(actions, returns):
    """OpenSpiel takes 100 from the score of a deal with ten bags in it, where we take it from a match's total."""
    bids, plays = {one.seat: one.number - 52 for one in actions[52:56]}, actions[56:]
    moves = [[seat, f"bid:{bid}"] for seat, bid in bids.items()] + [[one.seat, one.text[::-1]] for one in plays]
    takers = [spades_taker(plays[first : first + 4]) for first in range(0, 52, 4)]
    bags = [sum(taker % 2 == side for taker in takers) - bids[side] - bids[side + 2] for side in (0, 1)]
    scores = [value + 100 if bags[seat % 2] >= 10 else value for seat, value in enumerate(returns)]
    hands = dealt_in_turn([one.text[::-1] for one in actions[:52]])
    return {"dealer": LAST_SEAT, "hands": hands, "moves": moves, "scores": scores}


def spades_taker(trick):
    led = trick[0].text[0]
    return max(trick, key=lambda one: (one.text[0] == "S", one.text[0] == led, RANKS.index(one.text[1]))).seat


def euchre_record(actions, returns):
    """A return is the difference between the sides' scores, of which one is 0."""
    words = {"Pass": "call:pass", "Alone": "go:alone", "Partner": "go:together"}
    words |= {suit: f"call:{suit[0]}" for suit in ("Clubs", "Diamonds", "Hearts", "Spades")}
    dealer = actions[0].number
    moves, playing = [[dealer, f"turn:{actions[21].text[::-1]}"]], False
    for one in actions[22:]:
        card = one.text[::-1] if playing else f"discard:{one.text[::-1]}"
        moves.append([one.seat, words.get(one.text, card)])
        playing = playing or moves[-1][1].startswith("go:")
    hands = dealt_in_turn([one.text[::-1] for one in actions[1:21]], first=dealer)
    return {"dealer": dealer, "hands": hands, "moves": moves, "scores": [max(value, 0) for value in returns]}


def gin_record(game, generator):
    """Random play seldom knocks, so each seat is OpenSpiel's simple bot two times in three. Our game plays the showdown
    itself, so there both seats do as `gin.lay_hand` says. A return is the difference between the scores."""
    state, moves, seat = game.new_initial_state(), [], 0
    bots = [bot if generator.random() < 2 / 3 else None for bot in gin.simple_bots(game)]
    for _ in range(gin.DEALT):
        state.apply_action(generator.choice(state.legal_actions()))
    hands = [[gin.CARDS[card] for card in hand] for hand in state.hands()]
    while not (state.is_terminal() or gin.is_showdown(state)):
        seat = seat if state.is_chance_node() else state.current_player()
        bot = None if state.is_chance_node() else bots[seat]
        action = bot.step(state) if bot else generator.choice(state.legal_actions())
        moves += [[seat, move] for move in gin.our_moves(state, action)]
        state.apply_action(action)
    while not state.is_terminal():
        state = gin.lay_hand(state)
    scores = [max(round(value), 0) for value in state.returns()]
    return {"dealer": gin.DEALER, "hands": hands, "moves": moves, "scores": scores}


def at_random(record_of):
    return lambda game, generator: record_of(*play_at_random(game, generator))


# Our game and rules, OpenSpiel's game, and what plays one of its games and gives the record.
CONTESTS = [
    ("hearts", {}, "hearts(pass_cards=true)", at_random(hearts_record)),
    ("spades", {}, "spades", at_random(spades_record)),
    ("euchre", {"stick": True}, "euchre(stick_the_dealer=true)", at_random(euchre_record)),
    ("euchre", {"stick": False}, "euchre(stick_the_dealer=false)", at_random(euchre_record)),
    ("gin-rummy", {}, "gin_rummy", gin_record),
]


def spoilt(record):
    """With a wrong score, and with its last two moves the wrong way round."""
    *earlier, one, other = record["moves"]
    first, *others = record["scores"]
    return [record | {"scores": [first + 1, *others]}, record | {"moves": [*earlier, other, one]}]


def errors_in(records):
    return [
        verdict["error"] for verdict in simcards.check(records, plugins=gin.PLUGIN).to_dict() if not verdict["legal"]
    ]


def main(count, only):
    head("OpenSpiel's game", "games", "moves", "passed", "spoilt", "refused")
    failures = []
    for name, rules, theirs, record_of in (contest for contest in CONTESTS if contest[0] in only or not only):
        game, generator = pyspiel.load_game(theirs), random.Random(0)
        records = [{"game": name, "rules": rules} | record_of(game, generator) for _ in range(count)]
        wrong = [one for record in records for one in spoilt(record)]
        errors, refused = errors_in(records), len(errors_in(wrong))
        row(theirs, count, sum(len(record["moves"]) for record in records), count - len(errors), len(wrong), refused)
        failures += [f"{theirs}: {error}" for error in errors[:3]]
        if refused < len(wrong):
            failures.append(f"{theirs}: a spoilt record passed")
    return "\n".join(failures) or None


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else GAMES, sys.argv[2:]))
