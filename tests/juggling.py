"""A plain model of the plugin `juggle`, which lists every world that seat 0 cannot tell from the true one.

A story is text like "1 lacks-C, 1 draw, 2 pass". A world holds the three hands, the stock, the buried cards and those
face up, each as a sorted tuple of names.
"""

import random
from itertools import combinations

from conftest import ROOT

PLUGIN = str(ROOT / "tests" / "plugins" / "juggle.py")
PACKS = {
    "juggle": (*(rank + suit for suit in "CDHS" for rank in "23"), "X1", "X2"),
    "juggle-twins": (*(rank + suit for suit in "CDHS" for rank in "22"), "X1", "X2"),
}
STOCK, BURIED, FACE_UP = 3, 4, 5


def without(cards, gone):
    cards = list(cards)
    for card in gone:
        cards.remove(card)
    return tuple(cards)


def moved(world, cards, source, target):
    places = list(world)
    places[source] = without(places[source], cards)
    places[target] = tuple(sorted((*places[target], *cards)))
    return tuple(places)


def outcomes(world, seat, action):
    """Each way that an action can go: the card chosen if any, whether seat 0 sees it, and the world afterwards."""
    left = (seat + 1) % 3
    if action.startswith("lacks"):
        return [] if any(card[1] == action[-1] for card in world[seat]) else [(None, False, world)]
    if action == "reshuffle":
        return [(None, False, moved(world, world[FACE_UP], FACE_UP, STOCK))]
    if action == "swap":
        return [(None, False, moved(moved(world, world[seat], seat, left), world[left], left, seat))]
    source = STOCK if action in ("draw", "peek") else seat
    target = {"play": FACE_UP, "pass": left, "bury": BURIED, "draw": seat}.get(action, source)
    seen = seat == 0 or target == 0 or action in ("play", "show")
    return [(card, seen, moved(world, [card], source, target)) for card in world[source]]


def steps_of(story):
    return [(int(step.split()[0]), step.split()[1]) for step in story.split(",")]


def tell(story, luck, game="juggle"):
    """Some deal in which the story can happen: its first world, and the outcome of each step."""
    chance = random.Random(luck)
    for _ in range(5000):
        cards = chance.sample(PACKS[game], 10)
        world = first = (*(tuple(sorted(part)) for part in (cards[:2], cards[2:4], cards[4:6], cards[6:])), (), ())
        happened = []
        for seat, action in steps_of(story):
            if not (possible := outcomes(world, seat, action)):
                break
            happened.append(chance.choice(possible))
            world = happened[-1][2]
        else:
            return first, happened
    return None


def worlds_that_fit(story, first, happened):
    rest = tuple(sorted(first[1] + first[2] + first[STOCK]))
    worlds = {
        (first[0], one, two, without(rest, one + two), (), ())
        for one in combinations(rest, 2)
        for two in combinations(without(rest, one), 2)
    }
    for (seat, action), (true_card, seen, truth) in zip(steps_of(story), happened, strict=True):
        worlds = {
            after
            for world in worlds
            for card, _, after in outcomes(world, seat, action)
            if after[0] == truth[0] and (card == true_card or not seen)
        }
    return worlds


def record_of(story, first, happened, game="juggle", hide=False):
    """The position after the story. With `hide`, it has only seat 0's hand, and `?` for each card that it missed."""
    moves = []
    for (seat, action), (card, seen, _) in zip(steps_of(story), happened, strict=True):
        moves += [[0, f"who:{seat}"], [seat, f"do:{action}"]]
        if card:
            kind = "stock" if action in ("draw", "peek") else "own"
            moves.append([seat, f"{kind}:{'?' if hide and not seen else card}"])
    hands = [list(hand) if seat == 0 or not hide else None for seat, hand in enumerate(first[:3])]
    return {"game": game, "hands": hands, "moves": moves, "seat": 0}


def random_story(luck, length=7):
    chance = random.Random(luck)
    actions = ["lacks-C", "lacks-D", "lacks-H", "show", "bury", "peek", "reshuffle", "swap"]
    actions += 2 * ["play", "pass", "draw"]
    return ", ".join(f"{chance.choice([0, 1, 1, 2, 2])} {chance.choice(actions)}" for _ in range(length))
