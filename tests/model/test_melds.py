"""Melds and poker hands, against brute force on the cards' names."""

import random
from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, pairwise
from math import comb, prod

import pytest
from harness import compiled

import simcards.plugin as sc

POINTS = {"A": 1, "T J Q K": 10} | {str(pips): pips for pips in range(2, 10)}
FIVE_SUITS = sc.Pack(suits="R G B Y P", ranks="1 2 3 4 5 6 7", extras="Fool")
GIN, POKER, FIVE_SUIT_POKER = sc.Melds(sc.STANDARD, POINTS, ace_low=True), sc.Poker(sc.STANDARD), sc.Poker(FIVE_SUITS)
# The melds, their pack, its ranks in order, the shortest meld, and cards among which melds often clash.
RUMMIES = {
    "gin": (GIN, sc.STANDARD, "A23456789TJQK", 3, "A 2 3 4 Q K X1"),
    "ace high": (sc.Melds(sc.STANDARD, POINTS), sc.STANDARD, "23456789TJQKA", 3, "2 3 J Q K A"),
    "five suits": (sc.Melds(FIVE_SUITS), FIVE_SUITS, "1234567", 3, "1 2 3 6 7 Fool"),
    "pairs": (sc.Melds(FIVE_SUITS, {"7": 5, "R": 2}, shortest=2), FIVE_SUITS, "1234567", 2, "R G B"),
}


def hands(cards, sizes, number):
    generator, members = random.Random(0), list(sc.each(cards))
    return [sum(generator.sample(members, generator.choice(sizes))) for _ in range(number)]


def is_set(names, shortest):
    return len(names) >= shortest and len({name[0] for name in names}) == 1


def is_run(names, order, shortest):
    if len(names) < shortest or len({name[1:] for name in names}) > 1 or any(name[0] not in order for name in names):
        return False
    return "".join(sorted((name[0] for name in names), key=order.index)) in order


def groups_in(names):
    """All the groups of one rank or of one suit."""
    for place in (0, 1):
        for key in {name[place] for name in names}:
            alike = [name for name in names if name[place] == key]
            yield from (group for size in range(1, len(alike) + 1) for group in combinations(alike, size))


@pytest.mark.parametrize("rummy", RUMMIES)
def test_least_deadwood_with_lay_offs(rummy):
    melds, pack, order, shortest, dense = RUMMIES[rummy]

    def is_meld(names):
        return is_set(names, shortest) or is_run(names, order, shortest)

    @cache
    def least(hand, table):
        """Lays any meld, or adds any one card to a meld of the table."""
        after = [(hand - set(group), table) for group in groups_in(hand) if is_meld(group)]
        grown = [(card, meld) for card in hand for meld in table if is_meld([*meld, card])]
        after += [(hand - {card}, table - {meld} | {meld | {card}}) for card, meld in grown]
        return min((least(*position) for position in after), default=melds.worth(pack.read_hand(hand)))

    for hand, other in zip(
        hands(pack.cards(dense), range(11), 60), hands(pack.cards(dense), [8], 60)[::-1], strict=True
    ):
        names, laid = frozenset(pack.names(hand)), melds.best(other & ~hand)
        groups = [group for group in groups_in(pack.names(laid.sets)) if is_set(group, shortest)]
        groups += [group for group in groups_in(pack.names(laid.runs)) if is_run(group, order, shortest)]
        best = melds.best(hand)
        assert best.deadwood == melds.worth(hand - best.sets - best.runs) == least(names, frozenset())
        assert (melds.sets(best.sets), melds.runs(best.runs), best.sets & best.runs) == (best.sets, best.runs, 0)
        assert melds.deadwood(hand, onto=laid) == least(names, frozenset(map(frozenset, groups)))


@pytest.mark.parametrize("rummy", RUMMIES)
def test_sets_and_runs(rummy):
    melds, pack, order, shortest, dense = RUMMIES[rummy]
    for hand in hands(pack.cards(dense), range(12), 60):
        groups = [(pack.read_hand(group), group) for group in (*groups_in(pack.names(hand)), pack.names(hand))]
        for cards, names in groups:
            assert (melds.is_set(cards), melds.is_run(cards)) == (
                is_set(names, shortest),
                is_run(names, order, shortest),
            )
        assert set(pack.names(melds.sets(hand))) == {
            name for cards, one in groups if melds.is_set(cards) for name in one
        }
        assert set(pack.names(melds.runs(hand))) == {
            name for cards, one in groups if melds.is_run(cards) for name in one
        }


def test_some_hands_of_gin():
    assert GIN.worth(sc.cards("AS 7D KH")) == 18
    assert GIN.deadwood(sc.cards("QS KS AS 2S")) == 23
    assert GIN.best(sc.cards("7C 7D 7H 7S 8S 9S KD")) == (sc.cards("7C 7D 7H"), sc.cards("7S 8S 9S"), 10)
    assert GIN.deadwood(sc.cards("4H 5H 9C 9D"), onto=GIN.best(sc.cards("AH 2H 3H 6C 7C 8C"))) == 9
    assert GIN.deadwood(sc.FULL_PACK) == 0


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sc.Melds(sc.Pack(ranks="1 2 3", copies=2)), "once each"),
        (lambda: sc.Poker(sc.Pack(ranks="1 2 3", copies=2)), "once each"),
        (lambda: sc.Melds(FIVE_SUITS, ace_low=True), "lowest rank is A"),
        (lambda: sc.Melds(sc.STANDARD, {"A": -1}), "less than 0"),
        (lambda: sc.Melds(sc.STANDARD, shortest=1), "2 to 13"),
    ],
)
def test_what_it_cannot_do_is_refused(make, cause):
    with pytest.raises(sc.InputError, match=cause):
        make()


def plain_rank(names, order):
    """Of five cards."""
    counts = Counter(order.index(name[0]) for name in names)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    if order[-1] == "A" and ranks == [len(order) - 1, 3, 2, 1, 0]:
        ranks = [3, 2, 1, 0, -1]
    is_straight, is_flush = len(ranks) == 5 and ranks[0] - ranks[4] == 4, len({name[1] for name in names}) == 1
    kinds = {"11111": 0, "2111": 1, "221": 2, "311": 3, "32": 6, "41": 7, "5": 9}
    kind = kinds["".join(map(str, sorted(counts.values(), reverse=True)))]
    return max(kind, 4 * is_straight, 5 * is_flush, 8 * (is_straight and is_flush)), ranks


@pytest.mark.parametrize(
    ("poker", "pack", "order", "cards"),
    [
        (POKER, sc.STANDARD, "23456789TJQKA", sc.ranks("A2345") | sc.SPADES),
        (FIVE_SUIT_POKER, FIVE_SUITS, "1234567", FIVE_SUITS.cards("1 7 R")),
    ],
)
def test_a_poker_hand_is_its_best_five(poker, pack, order, cards):
    ranked = sorted(
        (max(plain_rank(five, order) for five in combinations(pack.names(hand), 5)), poker.rank(hand), poker.kind(hand))
        for hand in hands(cards, [5, 6, 7, 7], 600)
    )
    for (plain, ours, _), (next_plain, next_ours, _) in pairwise(ranked):
        assert ours < next_ours if plain < next_plain else ours == next_ours
    assert all(kind == sc.Poker.KINDS[plain[0]] for plain, _, kind in ranked)
    assert len({kind for _, _, kind in ranked}) >= 9


def test_fewer_than_five_cards_have_a_rank_too():
    order = ["2C", "KC QD", "AC", "AC 2D", "2C 2D", "2C 2D 3H", "3C 3D 2H 2S", "2C 2D 2H"]
    ranks = [POKER.rank(sc.cards(hand)) for hand in order]
    assert ranks == sorted(set(ranks))


def test_the_known_counts_of_poker_hands():
    """Each choice of ranks stands for all its hands that are no flush, and for its flushes."""
    kinds, ranks = Counter(), set()
    for chosen in combinations_with_replacement("23456789TJQKA", 5):
        ways, flushes = prod(comb(4, times) for times in Counter(chosen).values()), 4 * (len(set(chosen)) == 5)
        for suits, number in (("CDHSC", ways - flushes), ("CCCCC", flushes)):
            if number:
                hand = sum(sc.card(rank + suit) for rank, suit in zip(chosen, suits, strict=True))
                kinds[POKER.kind(hand)] += number
                ranks.add(POKER.rank(hand))
    assert [kinds[kind] for kind in POKER.KINDS] == [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40, 0]
    assert len(ranks) == 7462


def all_sums(hand, other):
    laid = GIN.best(other & ~hand)
    few = hand & other
    melded = GIN.deadwood(hand, laid) + laid.sets + (laid.runs >> 1) + GIN.is_run(few) * 1000 + GIN.is_set(few) * 2000
    return melded + POKER.rank(hand) + (POKER.kind(few) == "pair")


@pytest.mark.slow
@pytest.mark.parametrize("lanes", [False, True])
def test_compiled_code_agrees(lanes):
    cards = sc.ranks("A2345K")
    cases = list(zip(hands(cards, range(14), 1000), hands(cards, [10], 1000)[::-1], strict=True))
    assert compiled(all_sums, lanes, optimised=False)(cases) == [all_sums(*case) for case in cases]
