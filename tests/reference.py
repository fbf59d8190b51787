"""The six games and the random numbers, slowly and plainly. It shares nothing with the package.

A deal is a generator: it yields (seat, legal moves), is sent the move made, and returns the scores.
"""

from collections import Counter
from functools import cache
from itertools import combinations

RANKS, SUITS = "23456789TJQKA", "CDHS"
CONTRACTS = ["kings", "queens", "hearts", "tricks", "fun"]
DEFAULTS = {
    "gooseberry": {"bonus": 10, "target": 100, "winner": "odd-out"},
    "bugami": {"jokers": 0, "shotgun": False, "target": 250},
    "collusion": {"pair_bonus": 10, "fewest_bonus": 20, "odd_bonus": 30, "target": 100},
    "mismatch": {"rank_pair": 10, "double_runs": False, "target": 200, "match_deals": 0},
    "nogas": {"king": 40, "queen": 10, "heart": 5, "trick": 5, "first": 100, "second": 60}
    | {"ace": "chain", "contract": "any", "order": "choice"},
    "hearts": {"passing": "none", "target": 100},
}


def philox(seed, number, purpose, deal):
    key, counter = [seed % 2**32, seed >> 32], [number % 2**32, number >> 32, purpose, deal]
    for _ in range(10):
        high0, low0 = divmod(0xD2511F53 * counter[0], 2**32)
        high1, low1 = divmod(0xCD9E8D57 * counter[2], 2**32)
        counter = [high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return counter[0] + (counter[1] << 32), counter[2] + (counter[3] << 32)


def word(stream, index):
    z = (stream[0] + index * 0x9E3779B97F4A7C15) % 2**64 ^ stream[1]
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def pack(game, players, rules):
    ranks, jokers = RANKS, rules.get("jokers", 0)
    if game == "gooseberry":
        ranks, jokers = "789TJQKA", 1
    if game == "nogas":
        ranks = "789TJQKA" if players == 4 else "6789TJQKA"
    if game == "bugami" and players == 3:
        ranks = "234567JQKA"
    return [rank + suit for suit in SUITS for rank in ranks] + [f"X{n + 1}" for n in range(jokers)]


def shuffle(cards, players, stream, fixed=None):
    fixed, size = fixed or {}, len(cards) // players
    piles = [list(fixed.get(seat, [])) for seat in range(players)] + [[]]
    rest = [card for card in cards if not any(card in pile for pile in piles)]
    rooms = [size - len(pile) for pile in piles[:-1]] + [len(cards) - size * players]
    for place, card in enumerate(rest):
        if place % 4 == 0:
            fraction = word(stream, place // 4) >> 6
        draw, fraction = divmod(fraction * (len(rest) - place), 2**58)
        seat = next(seat for seat in range(players + 1) if sum(rooms[: seat + 1]) > draw)
        rooms[seat] -= 1
        piles[seat].append(card)
    piles = [sorted(pile, key=cards.index) for pile in piles]
    return piles[:-1], piles[-1]


def joker(card):
    return card[0] == "X"


def rank(card):
    return RANKS.index(card[0]) + 2


def order(move):
    """The order in which `random` counts cards: each Joker after a suit, and `stop` last."""
    if move == "stop":
        return 9, 0
    return (int(move[1]) - 1, 99) if joker(move) else (SUITS.index(move[1]), rank(move))


def following(hand, trick):
    return [card for card in hand if trick and not joker(card) and card[1] == trick[0][1]]


def plain_legal(hand, trick, done):
    return following(hand, trick) or hand


def plain_winner(trick):
    return 0 if joker(trick[0]) else trick.index(max(following(trick, trick), key=rank))


def play_trick(hands, leader, legal, done):
    trick = []
    for turn in range(len(hands)):
        seat = (leader + turn) % len(hands)
        card = yield seat, sorted(legal(hands[seat], trick, done), key=order)
        hands[seat].remove(card)
        trick.append(card)
    return trick


def play_tricks(hands, leader, legal=plain_legal, winner=plain_winner):
    """Gives each seat's tricks, and who took the last."""
    taken, done = [[] for _ in hands], []
    while hands[0]:
        trick = yield from play_trick(hands, leader, legal, done)
        leader = (leader + winner(trick)) % len(hands)
        taken[leader].append(trick)
        done += trick
    return taken, leader


def cards_in(tricks):
    return [card for trick in tricks for card in trick]


def goose(trick):
    suits = [card[1] for card in trick]
    if len(set(suits)) == 1:
        return trick.index(sorted(trick, key=rank)[1])
    kinds = suits if len(set(suits)) == 2 else [suit in "CS" for suit in suits]
    return next(place for place, kind in enumerate(kinds) if kinds.count(kind) == 1)


def gooseberry(hands, undealt, dealer, rules, used):
    def legal(hand, trick, done):
        if not trick:
            return hand if hand == ["X1"] else [card for card in hand if card != "X1"]
        return following(hand, trick) or (["X1"] if "X1" in hand else hand)

    tricks, leader = [0, 0, 0], (dealer + 1) % 3
    for _ in range(11):
        trick = yield from play_trick(hands, leader, legal, [])
        if "X1" in trick:
            leader = int((yield (leader + trick.index("X1")) % 3, ["give:0", "give:1", "give:2"])[-1])
        else:
            leader = (leader + goose(trick)) % 3
        tricks[leader] += 1
    raw = [tricks[seat] + 2 * tricks[seat - 1] for seat in range(3)]
    return [score + rules["bonus"] * (score == sorted(raw)[1]) for score in raw], tricks


def bugami(hands, undealt, dealer, rules, used):
    players, size, bids = len(hands), len(hands[0]), {}
    for turn in range(1, players + 1):
        seat = (dealer + turn) % players
        bids[seat] = (yield seat, ["bid:C", "bid:D", "bid:H", "bid:S", "bid:misere"])[4:]
    taken, last = yield from play_tricks(hands, (dealer + 1) % players)
    seats = range(players)
    sides = [[o for o in seats if o == s or (rules["shotgun"] and bids[o] == bids[s] != "misere")] for s in seats]
    won = [sum(len(taken[member]) for member in side) for side in sides]
    scores = []
    for seat, side in enumerate(sides):
        cards = [card for member in side for card in cards_in(taken[member])] + (undealt if last in side else [])
        bugs = sum(joker(card) or card[1] == bids[seat] for card in cards)
        if bids[seat] == "misere":
            scores.append(0 if won[seat] else 100)
        elif size in won:
            scores.append(100 if won[seat] == size else 0)
        else:
            scores.append(30 if not won[seat] else 10 * won[seat] // bugs if bugs else 20 * won[seat])
    return scores, list(map(len, taken))


def collusion_bonuses(tricks):
    pattern = sorted(Counter(tricks).values())
    if pattern == [1, 1, 2]:
        return ["pair_bonus" if tricks.count(own) == 2 else None for own in tricks]
    if pattern == [1, 3]:
        return ["odd_bonus" if tricks.count(own) == 1 else None for own in tricks]
    return ["fewest_bonus" if own == min(tricks) else None for own in tricks]


def collusion(hands, undealt, dealer, rules, used):
    taken, _ = yield from play_tricks(hands, (dealer + 1) % 4)
    tricks = list(map(len, taken))
    return [own + rules.get(bonus, 0) for own, bonus in zip(tricks, collusion_bonuses(tricks), strict=True)], tricks


def is_run(ranks):
    high = sorted(map(rank, ranks))
    low = sorted(1 if value == 14 else value for value in high)
    return any(values == list(range(values[0], values[0] + len(ranks))) for values in (high, low))


@cache
def repeats(letters):
    """The last place that repeats an earlier letter, or 0, and how often each letter occurs."""
    return max(place for place in range(4) if not place or letters[place] in letters[:place]), Counter(letters).values()


@cache
def runs(ranks):
    """The last place that makes a run with earlier ranks, or 0; the runs of three; and whether all four are one."""
    places = [
        places for size in (3, 4) for places in combinations(range(4), size) if is_run([ranks[at] for at in places])
    ]
    return max(map(max, places), default=0), sum(len(run) == 3 for run in places), is_run(ranks)


def mismatch_trick(trick, rules):
    """Who takes it, by place in the trick, and the penalty."""
    ranks, suits = zip(*trick, strict=True)
    (by_suit, suit_sets), (by_rank, rank_sets), (by_run, threes, four) = repeats(suits), repeats(ranks), runs(ranks)
    taker = max(by_suit, by_rank, by_run)
    if not taker:
        return trick.index(max(trick, key=rank)), min(map(rank, trick))
    penalty = sum((0, 0, 10, 30, 40)[size] for size in suit_sets)
    penalty += sum((0, 0, rules["rank_pair"], 30, 40)[size] for size in rank_sets)
    return taker, penalty + (40 if four else 30 * (threes if rules["double_runs"] else min(threes, 1)))


def mismatch(hands, undealt, dealer, rules, used):
    taken, _ = yield from play_tricks(
        hands, (dealer + 1) % 4, lambda hand, *_: hand, lambda trick: mismatch_trick(trick, rules)[0]
    )
    return [sum(mismatch_trick(trick, rules)[1] for trick in tricks) for tricks in taken], list(map(len, taken))


def hearts(hands, undealt, dealer, rules, used):
    def cost(card):
        return 13 if card == "QS" else card[1] == "H"

    def legal(hand, trick, done):
        if not done and not trick:
            return ["2C"]
        if not trick:
            return hand if any(map(cost, done)) else [card for card in hand if card[1] != "H"] or hand
        return following(hand, trick) or [card for card in hand if done or not cost(card)] or hand

    taken, _ = yield from play_tricks(hands, next(seat for seat in range(4) if "2C" in hands[seat]), legal)
    points = [sum(map(cost, cards_in(tricks))) for tricks in taken]
    return [0 if own == 26 else 26 for own in points] if 26 in points else points, list(map(len, taken))


def fun(hands, dealer, rules):
    cards = sorted((card for hand in hands for card in hand), key=order)
    named = (yield dealer, [f"name:{card}" for card in cards if card not in hands[dealer]])[5:]
    table, out = [], []

    def playable(seat):
        return [
            c
            for c in hands[seat]
            if c[0] == named[0] or any(c[1] == t[1] and abs(rank(c) - rank(t)) == 1 for t in table)
        ]

    seat = next(seat for seat, hand in enumerate(hands) if named in hand)
    while True:
        options, after_ace = playable(seat) if table else [named], None
        while options:
            may_stop = after_ace is not None and rules["ace"] != "forced"
            card = yield seat, sorted(options, key=order) + ["stop"] * may_stop
            if card == "stop":
                break
            hands[seat].remove(card)
            table.append(card)
            out += [seat] * (not hands[seat])
            if len(out) == 2:
                return [rules["first"] * (s == out[0]) + rules["second"] * (s == out[1]) for s in range(len(hands))]
            if after_ace is None and card[0] == "A" and rules["ace"] != "off":
                after_ace = playable(seat)
            options = (
                [] if after_ace is None else [c for c in playable(seat) if rules["ace"] != "once" or c in after_ace]
            )
        seat = (seat + 1) % len(hands)


def nogas(hands, undealt, dealer, rules, used):
    """`used` is None for a single deal."""
    choices = [word for word in CONTRACTS if rules["contract"] in ("any", word) and word not in (used or [])]
    choices = choices[:1] if rules["order"] == "fixed" else choices
    contract = (yield dealer, [f"contract:{word}" for word in choices])[9:]
    if used is not None:
        used[:] = [] if len(used) == 4 else [*used, contract]
    if contract == "fun":
        return (yield from fun(hands, dealer, rules)), [0] * len(hands)
    taken, _ = yield from play_tricks(hands, dealer)
    scores = []
    for tricks in taken:
        cards = cards_in(tricks)
        losses = {
            "kings": rules["king"] * ("KS" in cards),
            "queens": rules["queen"] * sum(card[0] == "Q" for card in cards),
            "hearts": rules["heart"] * sum(card[1] == "H" for card in cards),
            "tricks": rules["trick"] * len(tricks),
        }
        scores.append(-losses[contract])
    return scores, list(map(len, taken))


def gooseberry_winners(totals, rules):
    reached = [seat for seat in range(3) if totals[seat] >= rules["target"]]
    if rules["winner"] == "odd-out" and len(reached) < 3:
        return reached if len(reached) == 1 else [seat for seat in range(3) if seat not in reached]
    if len(set(totals)) == 3:
        return [totals.index(sorted(totals)[1])]
    return [seat for seat in range(3) if totals.count(totals[seat]) != 2]


def settle(game, rules, totals, scores, tricks, deals):
    """Adds a deal to the totals, and gives the winners if the match is over."""
    bonuses = collusion_bonuses(tricks) if game == "collusion" else None
    for seat, score in enumerate(scores):
        goes_back = bonuses and not bonuses[seat] and totals[seat] + score >= rules["target"]
        totals[seat] += -score if goes_back else score
    length = 5 * len(totals) if game == "nogas" else rules.get("match_deals")
    if not (deals == length if length else max(totals) >= rules["target"]):
        return None
    if game == "gooseberry":
        return gooseberry_winners(totals, rules)
    best = min(totals) if game in ("hearts", "mismatch") else max(totals)
    winners = [seat for seat, total in enumerate(totals) if total == best]
    for seat, bonus in enumerate(bonuses or []):
        if bonus and totals[seat] < rules["target"]:
            totals[seat] = rules["target"]
    return winners


def drive(steps, choose):
    """Runs a deal's generator, with `choose(number, seat, legal)` making each move. Gives the moves and its results."""
    moves = []
    try:
        seat, legal = next(steps)
        while True:
            moves.append([seat, choose(len(moves), seat, legal)])
            assert moves[-1][1] in legal, (moves, legal)
            seat, legal = steps.send(moves[-1][1])
    except StopIteration as end:
        return moves, *end.value


def play_deal(game, hands, undealt, dealer, rules, used, choose):
    """Gives the moves, the scores and the tricks."""
    return drive(globals()[game]([list(hand) for hand in hands], undealt, dealer, rules, used), choose)


def play(game, players, rules, seed, number, match, script=None, fixed=None):
    """The record of a game: at random, or with the moves of `script`, a list of deals' moves."""
    rules, deals, totals, used = DEFAULTS[game] | rules, [], [0] * players, [] if match else None
    while True:
        place = len(deals)
        dealer = place // 5 if game == "nogas" else place % players
        hands, undealt = shuffle(pack(game, players, rules), players, philox(seed, number, 0, place), fixed)

        def choose(made, seat, legal, place=place, stream=philox(seed, number, 1, place)):  # noqa: B008
            return script[place][made][1] if script else legal[(word(stream, made) >> 6) * len(legal) >> 58]

        moves, scores, tricks = play_deal(game, hands, undealt, dealer, rules, used, choose)
        deals.append({"dealer": dealer, "hands": hands, "undealt": undealt, "moves": moves, "scores": scores})
        if not match:
            return deals[0] | {"rules": rules, "tricks": tricks}
        if winners := settle(game, rules, totals, scores, tricks, len(deals)):
            return {"rules": rules, "deals": deals, "totals": totals, "winners": winners}


def fits(game, rules, hands, undealt, moves, seat):
    """Whether these moves are legal from these hands, and leave `seat` to move."""
    steps = globals()[game]([list(hand) for hand in hands], undealt, 0, DEFAULTS[game] | rules, None)
    try:
        turn, legal = next(steps)
        for mover, move in moves:
            if mover != turn or move not in legal:
                return False
            turn, legal = steps.send(move)
    except StopIteration:
        return False
    return turn == seat
