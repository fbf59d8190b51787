"""The five classics, slowly and plainly. Like `reference`, whose random numbers it uses, it shares nothing with the
package.

A deal is a generator: it yields (seat, legal moves), is sent the move made, and returns the scores and the facts.
"""

from reference import RANKS, SUITS, drive, philox, word

DEFAULTS = {
    "hearts": {"passing": "none", "target": 100},
    "spades": {"nil": 100, "target": 500, "floor": 200},
    "euchre": {"stick": True, "target": 10},
    "briscola": {"target": 3},
    "crazy-eights": {"target": 200},
}
GAME_RANKS = {"euchre": "9TJQKA", "briscola": "24567JQK3A"}
CHANCE = ("turn:", "draw:")
SAME_COLOUR = {"C": "S", "S": "C", "D": "H", "H": "D"}

# Each as (game, players, rules). Together they have every option and every number of players.
SETUPS = [
    *(("hearts", 4, {"passing": way}) for way in ("left", "right", "across", "rotate")),
    ("spades", 4, {}),
    ("spades", 4, {"nil": 7, "target": 60, "floor": 1000}),
    ("spades", 4, {"nil": 0, "target": 1, "floor": 0}),
    ("euchre", 4, {}),
    ("euchre", 4, {"stick": False, "target": 5}),
    ("briscola", 2, {}),
    ("briscola", 4, {"target": 2}),
    *(("crazy-eights", players, {}) for players in (2, 4)),
    *(("crazy-eights", players, {"target": 90}) for players in (3, 5)),
]


def pack(game):
    return [rank + suit for suit in SUITS for rank in GAME_RANKS.get(game, RANKS)]


def hand_size(game, players):
    return {"euchre": 5, "briscola": 3, "crazy-eights": 7 if players == 2 else 5}.get(game, 13)


def shuffle(cards, players, size, stream):
    rooms, piles = [size] * players + [len(cards) - size * players], [[] for _ in range(players + 1)]
    for place, card in enumerate(cards):
        if place % 4 == 0:
            fraction = word(stream, place // 4) >> 6
        draw, fraction = divmod(fraction * (len(cards) - place), 2**58)
        seat = next(seat for seat in range(players + 1) if sum(rooms[: seat + 1]) > draw)
        rooms[seat] -= 1
        piles[seat].append(card)
    return piles[:-1], piles[-1]


def choose_card(game, seat, kind, cards):
    """Offers some cards, in the pack's order."""
    ranks = GAME_RANKS.get(game, RANKS)
    move = yield seat, [kind + card for card in sorted(cards, key=lambda card: (card[1], ranks.index(card[0])))]
    return move.removeprefix(kind)


def clockwise(first, players):
    return [(first + step) % players for step in range(players)]


def play_trick(game, hands, seats, legal, strength):
    """Gives the taker and the cards. `strength(card, lead)` is greatest for the card that takes the trick."""
    trick = []
    for seat in seats:
        trick.append((yield from choose_card(game, seat, "", legal(hands[seat], trick))))
        hands[seat].remove(trick[-1])
    return seats[trick.index(max(trick, key=lambda card: strength(card, trick[0])))], trick


def of_suit(hand, suit):
    return [card for card in hand if card[1] == suit]


def hearts(hands, undealt, dealer, rules, deals):
    way = ["left", "right", "across", "none"][deals % 4] if rules["passing"] == "rotate" else rules["passing"]
    if way != "none":
        passed = [[] for _ in range(4)]
        for seat in clockwise(dealer + 1, 4):
            for _ in range(3):
                passed[seat].append((yield from choose_card("hearts", seat, "pass:", hands[seat])))
                hands[seat].remove(passed[seat][-1])
        for seat in range(4):
            hands[(seat + {"left": 1, "across": 2, "right": -1}[way]) % 4] += passed[seat]

    def cost(card):
        return 13 if card == "QS" else int(card[1] == "H")

    def legal(hand, trick):
        if trick:
            return of_suit(hand, trick[0][1]) or [card for card in hand if done or not cost(card)] or hand
        if not done:
            return ["2C"]
        return hand if any(map(cost, done)) else [card for card in hand if card[1] != "H"] or hand

    def strength(card, lead):
        return card[1] == lead[1], RANKS.index(card[0])

    done, tricks, points = [], [0] * 4, [0] * 4
    leader = next(seat for seat in range(4) if "2C" in hands[seat])
    for _ in range(13):
        leader, trick = yield from play_trick("hearts", hands, clockwise(leader, 4), legal, strength)
        done += trick
        tricks[leader] += 1
        points[leader] += sum(map(cost, trick))
    scores = [0 if own == 26 else 26 for own in points] if 26 in points else points
    return scores, {"tricks": tricks, "points": points, "moon": 26 in points, "clean": [not own for own in points]}


def spades(hands, undealt, dealer, rules, deals):
    bids = {}
    for seat in clockwise(dealer + 1, 4):
        room = 13 - bids.get((seat + 2) % 4, 0)
        bids[seat] = int((yield seat, [f"bid:{bid}" for bid in range(room + 1)])[4:])

    def legal(hand, trick):
        if trick:
            return of_suit(hand, trick[0][1]) or hand
        return hand if of_suit(done, "S") else [card for card in hand if card[1] != "S"] or hand

    def strength(card, lead):
        return card[1] == "S", card[1] == lead[1], RANKS.index(card[0])

    done, tricks, leader = [], [0] * 4, dealer + 1
    for _ in range(13):
        leader, trick = yield from play_trick("spades", hands, clockwise(leader, 4), legal, strength)
        done += trick
        tricks[leader] += 1
    scores, made, bags = [], [], []
    for side in ((0, 2), (1, 3)):
        contract, taken = sum(bids[seat] for seat in side), sum(tricks[seat] for seat in side)
        made.append(taken >= contract)
        bags.append(max(taken - contract, 0))
        nils = sum(-rules["nil"] if tricks[seat] else rules["nil"] for seat in side if bids[seat] == 0)
        scores.append(nils + (10 * contract + bags[-1] if made[-1] else -10 * contract))
    facts = {"tricks": tricks, "bid": [bids[seat] for seat in range(4)], "no_trick": [not own for own in tricks]}
    return 2 * scores, facts | {"made": 2 * made, "overtricks": 2 * bags}


def euchre_auction(turned, dealer, stick):
    """Gives the caller, trumps, and the passes before the call."""
    for passes, seat in enumerate(2 * clockwise(dealer + 1, 4)):
        calls = [turned[1]] if passes < 4 else [suit for suit in SUITS if suit != turned[1]]
        if not (stick and passes == 7):
            calls.append("pass")
        call = (yield seat, [f"call:{call}" for call in calls])[5:]
        if call != "pass":
            return seat, call, passes
    return -1, None, 8


def euchre(hands, undealt, dealer, rules, deals):
    turned = yield from choose_card("euchre", dealer, "turn:", undealt)
    caller, trumps, passes = yield from euchre_auction(turned, dealer, rules["stick"])
    tricks = [0] * 4
    facts = {"tricks": tricks, "passes": passes, "caller": caller}
    if trumps is None:
        return [0] * 4, facts | {"alone": False, "result": "no call"}
    if passes < 4:
        hands[dealer].remove((yield from choose_card("euchre", dealer, "discard:", hands[dealer])))
        hands[dealer].append(turned)
    alone = (yield caller, ["go:together", "go:alone"]) == "go:alone"
    right, left = "J" + trumps, "J" + SAME_COLOUR[trumps]

    def suit(card):
        return trumps if card == left else card[1]

    def legal(hand, trick):
        return [card for card in hand if trick and suit(card) == suit(trick[0])] or hand

    def strength(card, lead):
        return card == right, card == left, suit(card) == trumps, suit(card) == suit(lead), RANKS.index(card[0])

    leader = dealer + 1
    for _ in range(5):
        seats = [seat for seat in clockwise(leader, 4) if not (alone and seat == (caller + 2) % 4)]
        leader, _ = yield from play_trick("euchre", hands, seats, legal, strength)
        tricks[leader] += 1
    taken = tricks[caller] + tricks[(caller + 2) % 4]
    if taken == 5:
        result, callers, others = "march", 4 if alone else 2, 0
    else:
        result, callers, others = ("made", 1, 0) if taken >= 3 else ("euchred", 0, 2)
    scores = [callers if seat % 2 == caller % 2 else others for seat in range(4)]
    return scores, facts | {"alone": alone, "result": result}


def briscola(hands, undealt, dealer, rules, deals):
    players, stock = len(hands), list(undealt)
    turned = yield from choose_card("briscola", dealer, "turn:", stock)

    def strength(card, lead):
        return card[1] == turned[1], card[1] == lead[1], -"A3KQJ76542".index(card[0])

    tricks, points, trumps, leader = [0] * players, [0, 0], [0] * players, dealer + 1
    while hands[0]:
        seats = clockwise(leader, players)
        leader, trick = yield from play_trick("briscola", hands, seats, lambda hand, _: hand, strength)
        tricks[leader] += 1
        trumps[leader] += len(of_suit(trick, turned[1]))
        points[leader % 2] += sum({"A": 11, "3": 10, "K": 4, "Q": 3, "J": 2}.get(card[0], 0) for card in trick)
        for seat in clockwise(leader, players) if stock else []:
            on_top = [card for card in stock if card != turned] or [turned]
            hands[seat].append((yield from choose_card("briscola", seat, "draw:", on_top)))
            stock.remove(hands[seat][-1])
    return points * (players // 2), {"tricks": tricks, "level": points == [60, 60], "trumps_taken": trumps}


def crazy_eights(hands, undealt, dealer, rules, deals):
    players, stock, drawn = len(hands), list(undealt), [0] * len(hands)
    rank, suit = yield from choose_card("crazy-eights", dealer, "turn:", [card for card in stock if card[0] != "8"])
    stock.remove(rank + suit)

    def playable(hand):
        return [card for card in hand if card[0] in (rank, "8") or card[1] == suit]

    seat = dealer
    while all(hands) and (stock or any(map(playable, hands))):
        seat = (seat + 1) % players
        while stock and not playable(hands[seat]):
            hands[seat].append((yield from choose_card("crazy-eights", seat, "draw:", stock)))
            stock.remove(hands[seat][-1])
            drawn[seat] += 1
        if playable(hands[seat]):
            rank, suit = yield from choose_card("crazy-eights", seat, "", playable(hands[seat]))
            hands[seat].remove(rank + suit)
            if rank == "8" and hands[seat]:
                suit = (yield seat, [f"suit:{suit}" for suit in SUITS])[5:]
    costs = {"8": 50, "K": 10, "Q": 10, "J": 10, "T": 10, "A": 1}
    scores = [sum(costs.get(card[0]) or int(card[0]) for card in hand) for hand in hands]
    return scores, {"drawn": drawn, "blocked": all(hands)}


def play_deal(game, hands, undealt, dealer, rules, choose, deals=0):
    """Gives the moves, the scores and the facts."""
    deal = globals()[game.replace("-", "_")]
    return drive(deal([list(hand) for hand in hands], undealt, dealer, DEFAULTS[game] | rules, deals), choose)


def legal_moves(game, rules, deal, deals=0):
    """For each move of a deal's record, those that were legal."""
    found = []

    def choose(made, seat, legal):
        found.append(legal)
        return deal["moves"][made][1]

    play_deal(game, deal["hands"], deal["undealt"], deal["dealer"], rules, choose, deals)
    return found


def best_seats(game, points):
    best = min(points) if game in ("hearts", "crazy-eights") else max(points)
    return [seat for seat, own in enumerate(points) if own == best]


def settle(game, rules, totals, bags, scores, facts):
    """Adds a deal to the totals, and says whether the match is over."""
    for seat, score in enumerate(scores):
        totals[seat] += score > 60 if game == "briscola" else score
        bags[seat] += facts["overtricks"][seat] if game == "spades" else 0
        while bags[seat] >= 10:
            bags[seat] -= 10
            totals[seat] -= 100
    return max(totals) >= rules["target"] or (game == "spades" and min(totals) <= -rules["floor"])


def play(game, players, rules, seed, number, match, script=None):
    """The record of a game: at random, or with the seats' moves from `script`, a list of deals' moves."""
    rules, deals, totals, bags = DEFAULTS[game] | rules, [], [0] * players, [0] * players
    while True:
        place, dealer = len(deals), len(deals) % players
        dealing, playing = (philox(seed, number, purpose, place) for purpose in (0, 1))
        hands, undealt = shuffle(pack(game), players, hand_size(game, players), dealing)

        def choose(made, seat, legal, place=place, dealing=dealing, playing=playing):
            by_chance = legal[0].startswith(CHANCE)
            if script and not by_chance:
                return script[place][made][1]
            luck = word(dealing, 64 + made) if by_chance else word(playing, made)
            return legal[(luck >> 6) * len(legal) >> 58]

        moves, scores, facts = play_deal(game, hands, undealt, dealer, rules, choose, place)
        deals.append({"dealer": dealer, "hands": hands, "undealt": undealt, "moves": moves, "scores": scores})
        if not match:
            return deals[0] | {"rules": rules, "facts": facts}
        if settle(game, rules, totals, bags, scores, facts):
            return {"rules": rules, "deals": deals, "totals": totals, "winners": best_seats(game, totals)}
