"""Sets, runs, least deadwood and the rank of a poker hand. Their methods are rules, and work in plain Python too."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from simcards.model.bits import count, each, highest, lowest, position, shift_up
from simcards.model.cards import Cards, Ranks
from simcards.model.packs import Pack, Values
from simcards.support.errors import InputError

ACE = "A"
MOST_RANKS = 28  # so that two sets of them and a kind of poker hand fit in an int64
POKER_HAND = 5  # cards


def _in_at_least(holdings: Sequence[Ranks], most: int) -> tuple[Ranks, ...]:
    """Gives the ranks that are in at least one of the holdings, those in at least two, and so on up to `most`."""
    tiers = (0,) * most
    for ranks in holdings:
        tiers = (tiers[0] | ranks, *[tiers[place] | tiers[place - 1] & ranks for place in range(1, most)])
    return tiers


def _run_starts(members: int, length: int) -> int:
    """Gives the members from which so many go up without a gap."""
    starts = members
    for step in range(1, length):
        starts &= members >> step
    return starts


def _filled(starts: int, length: int) -> int:
    """Gives all the members of the runs that have these starts."""
    members = starts
    for step in range(1, length):
        members |= starts << step
    return members


def _top(ranks: Ranks, number: int) -> Ranks:
    """Gives the highest so many of the ranks."""
    rest = ranks
    for _ in range(number):
        rest ^= highest(rest)
    return ranks ^ rest


class _Grid:
    """A pack in which each suit has one card of each rank. A *holding* is the set of a hand's ranks in one suit."""

    def __init__(self, pack: Pack) -> None:
        ranks, *others = {tuple(map(pack.rank_name, each(suit))) for suit in pack.suits}
        if others or not len(ranks) == len(set(ranks)) <= MOST_RANKS:
            name = type(self).__name__
            raise InputError(
                f"`{name}` needs a pack whose suits have the same ranks, once each, and up to {MOST_RANKS}"
            )
        self._pack, self._rank_names, self._size = pack, ranks, len(ranks)
        self._shifts = tuple(map(position, pack.suits))

    def _holdings(self, cards: Cards) -> list[Ranks]:
        return [cards >> shift & (1 << self._size) - 1 for shift in self._shifts]

    def _of_ranks(self, ranks: Ranks) -> Cards:
        return sum(shift_up(ranks, shift) for shift in self._shifts)


class Melded(NamedTuple):
    """A way to meld a hand: the cards that go in sets, those that go in runs, and the worth of the rest."""

    sets: Cards = 0
    runs: Cards = 0
    deadwood: int = 0


NO_MELDS = Melded()


class Melds(_Grid):
    """The melds of rummy: `shortest` cards or more, of one rank or in sequence in one suit. No card is wild.

    `values` gives the cards' worths as deadwood, as for `Pack.values`; without it each counts 1. Ranks run in the
    pack's order, but `ace_low` moves the rank A from the top to the bottom.
    """

    def __init__(
        self, pack: Pack, values: Mapping[str, int] | None = None, *, ace_low: bool = False, shortest: int = 3
    ) -> None:
        super().__init__(pack)
        if not 2 <= shortest <= self._size:
            raise InputError(f"the `shortest` meld must have 2 to {self._size} cards, not {shortest}")
        if ace_low and ACE not in (self._rank_names[0], self._rank_names[-1]):
            raise InputError(f"`ace_low` needs a pack whose highest or lowest rank is {ACE}")
        self._shortest, self._moves_ace = shortest, ace_low and self._rank_names[-1] == ACE
        self._starts = self._of_ranks((1 << self._size - self._moves_ace - shortest + 1) - 1)
        self._bottoms = self._of_ranks(1)
        self._values = _by_binary_digit(pack.values(values) if values else Values(((pack.all, 1),)), pack)

    def worth(self, cards: Cards) -> int:
        return self._values.total(cards)

    def sets(self, cards: Cards) -> Cards:
        """Gives those of the cards that could go in a set."""
        return cards & self._of_ranks(_in_at_least(self._holdings(cards), self._shortest)[-1])

    def runs(self, cards: Cards) -> Cards:
        """Gives those of the cards that could go in a run."""
        found = _filled(_run_starts(cards, self._shortest) & self._starts, self._shortest)
        if self._moves_ace:
            above_aces = _run_starts(cards, self._shortest - 1) & cards >> self._size - 1 & self._bottoms
            found |= _filled(above_aces, self._shortest - 1) | above_aces << self._size - 1
        return found

    def is_set(self, cards: Cards) -> bool:
        return cards != 0 and self.sets(cards) & self._pack.same_rank(lowest(cards)) == cards

    def is_run(self, cards: Cards) -> bool:
        ranks = sum(self._holdings(cards & self._pack.suit_of(lowest(cards))))
        if self._moves_ace:
            ranks = (ranks << 1 | ranks >> self._size - 1) & (1 << self._size) - 1
        return count(ranks) == count(cards) >= self._shortest and not ranks + lowest(ranks) & ranks

    def deadwood(self, cards: Cards, onto: Melded = NO_MELDS) -> int:
        """Gives the least worth that melding can leave."""
        return self.best(cards, onto).deadwood

    def best(self, cards: Cards, onto: Melded = NO_MELDS) -> Melded:
        """Melds the cards so as to leave the least deadwood. They may also be laid off on the melds of `onto`.

        Only a card that could go in both a set and a run needs a choice, so it tries each way to share those out.
        """
        for_sets, for_runs = self.sets(cards | onto.sets), self.runs(cards | onto.runs)
        contested = cards & for_sets & for_runs
        floor = self.worth(cards & ~for_sets & ~for_runs)
        best_sets, best_runs, least, chosen = 0, 0, self.worth(cards) + 1, contested
        while True:
            sets = cards & self.sets(for_sets & ~contested | chosen)
            runs = cards & self.runs(for_runs & ~chosen)
            deadwood = self.worth(cards & ~sets & ~runs)
            if deadwood < least:
                best_sets, best_runs, least = sets, runs, deadwood
            chosen = self._next_choice(chosen, contested, for_sets & ~contested)
            if chosen == contested or least == floor:
                break
        return Melded(best_sets, best_runs, least)

    def _next_choice(self, chosen: Cards, contested: Cards, others: Cards) -> Cards:
        """Gives the next choice of contested cards for the sets; after the last, all of them again.

        It counts down like an odometer with a wheel for each rank, and skips what makes no set with the `others`.
        """
        unturned = contested
        while unturned:
            wheel = contested & self._pack.same_rank(lowest(unturned))
            part = (chosen & wheel) - 1 & wheel
            chosen = chosen & ~wheel | part
            if part == wheel:
                unturned &= ~wheel
            elif not part & ~self.sets(part | others):
                break
        return chosen


def _by_binary_digit(values: Values, pack: Pack) -> Values:
    """Gives the same worths in fewer groups, which are quicker to add up."""
    worths = {card: values.total(card) for card in each(pack.all)}
    if min(worths.values()) < 0:
        raise InputError("no card may be worth less than 0 as deadwood")
    digits = (1 << place for place in range(max(worths.values()).bit_length()))
    return Values(tuple((sum(card for card in worths if worths[card] & digit), digit) for digit in digits))


class Poker(_Grid):
    """The order of poker hands, by the pack's ranks. If the highest is A, it may also start a straight. No card is
    wild."""

    KINDS = (
        *("high card", "pair", "two pair", "three of a kind", "straight", "flush", "full house", "four of a kind"),
        *("straight flush", "five of a kind"),
    )

    def rank(self, cards: Cards) -> int:
        """Gives a number for the best five of the cards, or for all if they are fewer. A better hand's is greater."""
        kind, main, kickers = self._best_five(cards)
        return (kind << self._size | main) << self._size | kickers

    def kind(self, cards: Cards) -> str:
        """Gives one of KINDS."""
        return self.KINDS[self._best_five(cards)[0]]

    def _straight(self, ranks: Ranks) -> int:
        """Gives a number that grows with the best straight among the ranks, or 0 if there is none."""
        low_ace = ranks >> self._size - 1 if self._rank_names[-1] == ACE else 0
        return highest(_run_starts(ranks << 1 | low_ace, POKER_HAND))

    def _best_five(self, cards: Cards) -> tuple[int, Ranks, Ranks]:
        """Gives the place in KINDS, the ranks that decide within it, and those that break a tie."""
        holdings = self._holdings(cards)
        ranks, pairs, threes, fours, fives = _in_at_least(holdings, POKER_HAND)
        flush = max(holding if count(holding) >= POKER_HAND else 0 for holding in holdings)
        three, four, paired = highest(threes), highest(fours), _top(pairs, 2)
        if fives:
            return 9, highest(fives), 0
        if flush and (straight_flush := max(self._straight(holding) for holding in holdings)):
            return 8, straight_flush, 0
        if four:
            return 7, four, highest(ranks ^ four)
        if three and pairs != three:
            return 6, three, highest(pairs ^ three)
        if flush:
            return 5, _top(flush, POKER_HAND), 0
        if straight := self._straight(ranks):
            return 4, straight, 0
        if three:
            return 3, three, _top(ranks ^ three, 2)
        if count(paired) == 2:
            return 2, paired, highest(ranks ^ paired)
        return (1, paired, _top(ranks ^ paired, 3)) if paired else (0, _top(ranks, POKER_HAND), 0)
