"""Packs: which bit each card is, what it is called, and which cards outrank it.

A suit's cards are neighbouring bits, from low to high, with the copies of a card side by side. A pack that fits the
standard one's shape gets 16 bits a suit, as in `cards`, which makes finding a card's suit quicker. The sets of
a *big* pack, of more than 60 cards, need 128 bits.
"""

import re
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import cast

from simcards.model import cards as standard
from simcards.model.bits import count, each, highest, lowest
from simcards.model.cards import Cards
from simcards.model.decisions import STOP, Moves
from simcards.model.fields import join_halves, split_halves
from simcards.support.errors import InputError, brief

MAX_CARDS, MAX_SMALL = 120, 60  # cards in any pack, and in one that is not big
MOST_BITS = 128  # that a set of any pack takes
STANDARD_SUIT_BITS = 16

Names = str | Iterable[str]  # several names, as a list or as text with spaces or commas between them

_SUIT_SYMBOLS = "♣♦♥♠♧♢♡♤"
_SYMBOLS = str.maketrans(_SUIT_SYMBOLS, 2 * standard.SUIT_LETTERS, "\ufe0e\ufe0f")
_LEADING_SYMBOL = re.compile(rf"(?<!\w)[{_SUIT_SYMBOLS}]|[{_SUIT_SYMBOLS}](?=[^\s,;])")  # but not that of `K♥`
_LETTER_AND_WORD = re.compile(r"(?<![^\s,;])([A-Za-z]):? +([^\s,;]{1,30})(?![^\s,;])")
_LONGEST_WORD = 200  # characters; no hand takes more
_PBN_SUITS = "SHDC"  # the order of the suits in Portable Bridge Notation
_STANDARD_SUITS = dict(zip(standard.SUIT_LETTERS, standard.SUIT_NAMES, strict=True))


def _words(names: str | Iterable[object]) -> list[object]:
    return re.findall(r"[^\s,;]+", names) if isinstance(names, str) else list(names)


def _texts(names: Names) -> list[str]:
    return list(map(str, _words(names)))


def _separate(what: str, names: Names) -> list[str]:
    """Refuses `"CDHS"`, which looks like four names and would be one."""
    texts = _texts(names)
    if isinstance(names, str) and len(texts) == 1 and len(texts[0]) > 1:
        raise InputError(f"put spaces between a pack's {what}. For just one called {texts[0]}, give it in a list")
    return texts


def _spelling(name: str) -> str:
    """Gives what all the ways to type one name have in common."""
    return name.strip().upper().translate(_SYMBOLS).replace("10", "T")


def _split(text: str, known: Container[str]) -> list[str] | None:
    """Splits a run of names, such as `AKQ` or `AsKs`. Gives None unless there is just one way to."""
    readings: list[list[list[str]]] = [[[]]]  # for each length of the text so far, up to two
    for end in range(1, len(text) + 1):
        starts = [start for start in range(end) if _spelling(text[start:end]) in known]
        readings.append([[*names, text[start:end]] for start in starts for names in readings[start]][:2])
    return readings[-1][0] if len(readings[-1]) == 1 else None


def _ranks_by_suit(letters: list[str], ranks: Names | Mapping[str, Names]) -> list[list[str]]:
    if not isinstance(ranks, Mapping):
        return [_separate("ranks", ranks)] * len(letters)
    listed = [_separate("ranks", ranks.get(letter, "")) for letter in letters]
    if len(ranks) != len(letters) or not all(listed):
        raise InputError(f"a pack's `ranks` must give some for each of its suits, {' '.join(letters)}, and no others")
    return listed


def _merged(rankings: list[list[str]]) -> list[str]:
    """Puts the ranks of all suits in one order. Where the suits leave it open, that is the order in which they are
    first named, or that of their values if all are numbers."""
    waiting, merged = list(dict.fromkeys(chain(*rankings))), list[str]()
    if all(map(str.isdecimal, waiting)):
        waiting.sort(key=int)
    remaining = [list(dict.fromkeys(ranking)) for ranking in rankings]
    while waiting:
        outranking = {name for ranking in remaining for name in ranking[1:]}
        least = next((name for name in waiting if name not in outranking), None)
        if least is None:
            raise InputError("a pack's suits must list the ranks that they share in one order, from low to high")
        merged.append(least)
        waiting.remove(least)
        remaining = [ranking[1:] if ranking[:1] == [least] else ranking for ranking in remaining]
    return merged


def _copies_by_rank(copies: int | Mapping[str, int], rank_names: list[str]) -> dict[str, int]:
    given = {str(name): number for name, number in copies.items()} if isinstance(copies, Mapping) else None
    for name in (given or {}).keys() - set(rank_names):
        raise InputError(f"a pack's `copies` names {brief(name)}, which is none of its ranks")
    for number in [copies] if given is None else given.values():
        if not isinstance(number, int) or number < 1:
            raise InputError(f"a pack's `copies` must be a whole number from 1, not {brief(number)}")
    return {name: cast(int, copies) if given is None else given.get(name, 1) for name in rank_names}


def _lay_out(suit_sizes: list[int], is_big: bool) -> tuple[list[int], Cards]:
    """Gives the first bit of each suit of a pack that has not the standard shape, and all the bits that it may use.

    A big pack leaves the bit of STOP free, if its suits can be shared out whole between the two int64s.
    """
    starts, half = list(accumulate(suit_sizes, initial=0)), (1 << MAX_SMALL) - 1
    in_lower = max(start for start in starts if start <= MAX_SMALL)
    if not is_big or starts[-1] - in_lower > MAX_SMALL:
        return starts[:-1], (1 << MAX_CARDS) - 1
    return [start if start < in_lower else start - in_lower + 64 for start in starts[:-1]], half << 64 | half


def _touched(groups: Collection[Cards], cards: Cards) -> Cards:
    """Gives all the cards of each group that has one of these."""
    found = 0
    for group in groups:
        found |= group if cards & group else 0
    return found


@dataclass(frozen=True)
class Values:
    """A table of what cards are worth, in points or anything else."""

    groups: tuple[tuple[Cards, int], ...]  # cards, and what each of them is worth

    def total(self, cards: Cards) -> int:
        return sum(worth * count(cards & group) for group, worth in self.groups)


class Pack:
    """A card for each rank in each suit, `copies` times over, and the `extras`, which have no suit or rank.

    Ranks run from low to high. A card's name is its rank and then its suit. `suits` may map each letter to a full name,
    `ranks` each letter to that suit's own, and `copies` each rank to its number, which is otherwise 1.
    """

    def __init__(
        self,
        suits: Names | Mapping[str, str] = "C D H S",
        ranks: Names | Mapping[str, Names] = "2 3 4 5 6 7 8 9 T J Q K A",
        copies: int | Mapping[str, int] = 1,
        extras: Names = "",
    ) -> None:
        letters, extra_names = _separate("suits", suits), _texts(extras)
        rankings = _ranks_by_suit(letters, ranks)
        rank_names = _merged(rankings)
        times = _copies_by_rank(copies, rank_names)
        suit_sizes = [sum(times[name] for name in ranking) for ranking in rankings]
        size = sum(suit_sizes) + len(extra_names)
        if not 1 <= size <= MAX_CARDS:
            raise InputError(f"a pack has 1 to {MAX_CARDS} cards, and this one has {size}")
        self.is_big, self._letters = size > MAX_SMALL, letters
        self.int64s, self.bits = (2, MOST_BITS) if self.is_big else (1, 64)  # that a set takes in compiled code
        self._standard_shape = (
            len(letters) <= len(standard.SUITS)
            and max(suit_sizes, default=0) <= len(standard.RANK_LETTERS)
            and len(extra_names) <= count(standard.JOKERS)
        )
        self.has_standard_suits = self._standard_shape and letters == list(standard.SUIT_LETTERS)
        is_even = len(set(times.values())) == 1 and all(ranking == rank_names for ranking in rankings)
        self._copies = times[rank_names[0]] if is_even else 0  # of every rank in every suit, if all have as many

        if self._standard_shape:
            starts, usable = [STANDARD_SUIT_BITS * place for place in range(len(letters))], standard.JOKERS
        else:
            starts, usable = _lay_out(suit_sizes, self.is_big)
        self.suits = tuple((1 << length) - 1 << start for start, length in zip(starts, suit_sizes, strict=True))
        self._suited = sum(self.suits)
        extra_cards = list(each(usable & ~self._suited))[: len(extra_names)]
        self.extras = sum(extra_cards)
        self.all = self._suited | self.extras
        self.stop: Moves = 1 << MAX_CARDS if self.all & STOP else STOP

        of_rank, faces = dict.fromkeys(rank_names, 0), list[tuple[str, Cards]]()  # a face is a name with all its copies
        for letter, ranking, start in zip(letters, rankings, starts, strict=True):
            for name in ranking:
                faces.append((name + letter, (1 << times[name]) - 1 << start))
                of_rank[name] |= faces[-1][1]
                start += times[name]
        self._ranks = tuple(of_rank.values())
        self._first_copies = sum(lowest(alike) for _, alike in faces)
        self._last_copies = sum(highest(alike) for _, alike in faces)
        self._rank_bits = tuple(  # for each binary digit, the cards whose `rank_of` has it
            sum(rank for place, rank in enumerate(self._ranks) if place >> digit & 1)
            for digit in range((len(rank_names) - 1).bit_length())
        )

        full_names = (
            suits if isinstance(suits, Mapping) else _STANDARD_SUITS if set(letters) <= set(_STANDARD_SUITS) else {}
        )
        self._suit_names = {
            suit: full_names.get(letter, letter) for suit, letter in zip(self.suits, letters, strict=True)
        }
        self._suits_named = dict(zip(map(_spelling, letters), self.suits, strict=True))
        self._suits_named |= {_spelling(name): suit for suit, name in self._suit_names.items()}
        self._ranks_named = dict(zip(map(_spelling, rank_names), self._ranks, strict=True))
        self._rank_names = dict(zip(self._ranks, rank_names, strict=True))
        self._names = {card: name for name, alike in faces for card in each(alike)}
        self._names |= zip(extra_cards, extra_names, strict=True)
        self._named: dict[str, Cards] = {}
        for card, name in self._names.items():
            self._named[_spelling(name)] = self._named.get(_spelling(name), 0) | card
        self._check_names()

    def _check_names(self) -> None:
        for name in self._names.values():
            if not re.fullmatch(r"[^\s,;:?=]{1,20}", name) or name.lower() == "stop":
                raise InputError(f"{name!r} cannot be the name of a card")
            alike = self._named[_spelling(name)]
            if alike & self._suited and alike != self._copies_of(lowest(alike & self._suited)):
                raise InputError(f"two different cards of the pack would both be called {name}")

    def __call__(self) -> Cards:
        """Gives all its cards, so that `pack = PACK` can stand for a game's `pack` method."""
        return self.all

    # Constants, by name.

    def cards(self, names: Names) -> Cards:
        """Gives every copy of these cards, and all the cards of these ranks or suits: `cards("QS H A")`."""
        found = 0
        for name in _texts(names):
            meanings = {known.get(_spelling(name), 0) for known in (self._named, self._ranks_named, self._suits_named)}
            if len(meanings - {0}) > 1:
                raise InputError(f"{name!r} has two meanings in this pack. Name the cards, or the suit in full")
            found |= max(meanings) or self.read(name)
        return found

    def values(self, worths: Mapping[str, int]) -> Values:
        """Makes a table of worths. Each key names cards, ranks or suits. A card that several keys name is worth their
        sum."""
        return Values(tuple((self.cards(names), worth) for names, worth in worths.items()))

    # For rules.

    def suit_of(self, cards: Cards) -> Cards:
        """Gives all the cards of each suit among these."""
        if self._standard_shape:
            return standard.suit_of(cards) & self._suited
        return _touched(self.suits, cards)

    def same_rank(self, cards: Cards) -> Cards:
        """Gives all the cards of each rank among these."""
        if self._standard_shape and self._copies == 1:
            return standard.of_ranks(standard.ranks_of(cards)) & self._suited
        if len(self._ranks) == count(self._suited):  # as with numbered cards, each of which is a rank
            return cards & self._suited
        return _touched(self._ranks, cards)

    def rank_of(self, card: Cards) -> int:
        """Gives the number of lower ranks in the pack; 0 for an extra."""
        if not self._copies:
            return sum((lowest(card) & cards != 0) << digit for digit, cards in enumerate(self._rank_bits))
        return count(self.below(card)) // self._copies

    def lowest_rank(self, cards: Cards) -> Cards:
        """Gives one card of the lowest rank; of several, that of the first suit. An extra only if there is nothing
        else."""
        for rank in self._ranks:
            if cards & rank:
                return lowest(cards & rank)
        return lowest(cards)

    def highest_rank(self, cards: Cards) -> Cards:
        """Gives one card of the highest rank, as `lowest_rank` does of the lowest."""
        for rank in self._ranks[::-1]:
            if cards & rank:
                return lowest(cards & rank)
        return lowest(cards)

    def _copies_of(self, card: Cards) -> Cards:
        if self._first_copies == self._suited:
            return card
        first = highest(self._first_copies & (card | card - 1))
        last = lowest(self._last_copies & -first)
        return last - first | last if card & self._suited else 0

    def above(self, card: Cards) -> Cards:
        """Gives the higher cards of its suit."""
        return self.suit_of(card) & -card & ~self._copies_of(card)

    def below(self, card: Cards) -> Cards:
        """Gives the lower cards of its suit."""
        return self.suit_of(card) & (card - 1) & ~self._copies_of(card)

    # For the engine's arrays, in which a set takes one int64, or for a big pack two, the lower half first.

    def as_int64s(self, members: int) -> tuple[int, ...]:
        return split_halves(members) if self.is_big else (members,)

    def from_int64s(self, numbers: Sequence[int]) -> list[int]:
        """Reads several sets that lie one after another."""
        return list(map(join_halves, numbers[::2], numbers[1::2]) if self.is_big else numbers)

    # For people. None of this is compiled.

    @property
    def has_copies(self) -> bool:
        return len(self._named) < len(self._names)

    def name(self, card: Cards) -> str:
        return self._names[card]

    def in_order(self, cards: Cards) -> list[Cards]:
        """Lists cards as in a new pack: suit by suit from low to high, and then the extras."""
        return [*each(cards & self._suited), *each(cards & self.extras)]

    def names(self, cards: Cards) -> list[str]:
        return [self._names[card] for card in self.in_order(cards)]

    def suit_name(self, cards: Cards) -> str:
        """Names the suit of some cards. Where they have several, it is the suit of most of them."""
        return self._suit_names[max(self.suits, key=lambda suit: count(cards & suit))]

    def rank_name(self, card: Cards) -> str:
        """Names the rank of a card that has a suit."""
        return self._rank_names[self.same_rank(card)]

    def suit_called(self, word: str) -> Cards:
        """Gives the suit with this letter or name; none if there is no such suit."""
        return self._suits_named.get(_spelling(word), 0)

    def _suit_by_suit(self, word: str) -> list[str] | None:
        """Names the cards of `♠AKQ`, `SA` or `AKQ.T98.765.5432`. Gives None unless the word has just one reading."""
        text, letters = word.strip().upper().translate(_SYMBOLS), tuple(map(_spelling, self._letters))
        if set(letters) == set(_PBN_SUITS) and text.count(".") == len(_PBN_SUITS) - 1:
            holdings = list(zip(_PBN_SUITS, text.split("."), strict=True))
        else:
            holdings = [
                (letter, text[len(letter) :]) for letter in letters if text.startswith(letter) and text != letter
            ]
            if len(holdings) != 1 or any(rank.startswith(letters) for rank in self._ranks_named):
                return None
        names = []
        for letter, ranks in holdings:
            listed = _split(ranks.removeprefix(":") if ranks.strip(":-–—") else "", self._ranks_named)  # or a void
            if listed is None:
                return None
            names += [rank + letter for rank in listed]
        return names

    def _joined(self, words: re.Match[str]) -> str:
        """Closes the gap between a suit's letter and its ranks, as in `S AKQ`."""
        letter, ranks = words.groups()
        is_holding = _spelling(letter) not in self._named and self._suit_by_suit(letter + ranks) is not None
        return letter + ranks if is_holding else words[0]

    def spelled_out(self, names: str | Iterable[object]) -> list[object]:
        """Gives a name for each card of a hand, however it is typed. A word that names no cards stays as it is."""
        symbol, found = "", list[object]()
        if isinstance(names, str) and names.lstrip().startswith(tuple(_SUIT_SYMBOLS)):
            names = _LEADING_SYMBOL.sub(r" \g<0> ", re.sub("[\ufe0e\ufe0f]", "", names))
        for word in _words(_LETTER_AND_WORD.sub(self._joined, names) if isinstance(names, str) else names):
            if not isinstance(word, str) or len(word) > _LONGEST_WORD or _spelling(word) in self._named:
                found.append(word)
            elif word in tuple(_SUIT_SYMBOLS) and (symbol or not found):
                symbol = word  # the suit of the ranks that follow, as in `♠ A K ♥ T9`
            else:
                several = self._suit_by_suit(symbol + word)
                if several is None:
                    several = _split(word.translate(_SYMBOLS), self._named) or [word]
                found += several
        return found

    def read(self, name: object, *, in_hand: bool = False) -> Cards:
        """Gives every copy of one card, as people type it: `AS`, `as`, `10H`, `A♠`, `♠A` or `SA`."""
        if isinstance(name, str):
            found = self._named.get(name) or self._named.get(_spelling(name))
            if found:
                return found
            if len(names := self.spelled_out([name])) == 1 and names != [name]:
                return self.read(names[0])
        if self is STANDARD:
            advice = "Write rank then suit, like AS, 10H or 7♦; Jokers are X1 to X4."
            advice += " A hand may be AS KS QH, AsKsQh, ♠AK ♥Q, S AK H Q or AKQ.T98.765.5432." if in_hand else ""
        else:
            advice = f"The pack has {' '.join(dict.fromkeys(self._names.values()))}."
        raise InputError(f"{brief(name)} is not a card. {advice}")

    def read_hand(self, names: str | Iterable[object], taken: Cards = 0) -> Cards:
        """Gives one card for each name: the first of its copies that is not `taken`."""
        hand = 0
        for name in self.spelled_out(names):
            copies = self.read(name, in_hand=True)
            if not copies & ~taken & ~hand:
                often = "twice" if count(copies) == 1 else f"more than {count(copies)} times"
                raise InputError(f"the card {self.name(lowest(copies))} is given {often}.")
            hand |= lowest(copies & ~taken & ~hand)
        return hand


STANDARD = Pack(extras="X1 X2 X3 X4")


# These serve the standard pack.
card, cards = STANDARD.read, STANDARD.read_hand
card_name, card_names, suit_name = STANDARD.name, STANDARD.names, STANDARD.suit_name
