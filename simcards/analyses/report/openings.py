"""Which bid suits which hand? The seat that opens tries each word on the same deals.

It knows no game: hands are sorted by how high their cards are, and a word that names a suit is recognised as one.
"""

import contextlib
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from simcards.analyses.balance.balance import SCORE
from simcards.analyses.balance.spread import Floats
from simcards.analyses.report import agreement
from simcards.analyses.report.agreement import Agreement
from simcards.analyses.report.pilot import Opening, opening
from simcards.analyses.report.presets import MOST_KEPT
from simcards.analyses.report.samples import draw_sample, leads
from simcards.analyses.report.study import FEWEST_GAMES, Study, with_change
from simcards.catalog.setup import Setup
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.packs import Pack
from simcards.stats.estimates import ALPHA, Estimate, Limits, Moments
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

# By the mean rank of a hand: each band's name, and the share of all hands that lie in it or below it.
HEIGHTS = {
    "very low cards": 0.05,
    "low cards": 0.3,
    "middling cards": 0.7,
    "high cards": 0.95,
    "very high cards": 1.0,
}
LOWEST_SUIT = "lowest suit"
SAMPLES_IN_ALL = 2  # all the words together play so many times the usual count of deals
MOST_OPTIONS = 7  # that are shown
RAREST_KIND = 0.02  # of hand that is shown

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Pick:
    """The option that did best with one kind of hand."""

    option: str
    clear: bool  # it surely beats each of the others


@dataclass(frozen=True)
class Suiting:
    """What each option brings the opener with each kind of hand: its score, or its lead if it has a partner."""

    opening: Opening
    count: int  # of the deals on which the options are compared
    always_open: bool  # or else those are the deals in which just these words were legal
    cuts: tuple[float, ...]  # the mean ranks that part the bands of HEIGHTS, as the pack numbers its ranks
    options: tuple[str, ...]
    results: dict[tuple[str, str], Estimate]  # by kind of hand and option
    picks: dict[str, Pick]  # by kind of hand
    second_picks: dict[str, str]  # where the second bot surely does better with another option
    agreement: Agreement


@dataclass(frozen=True)
class _Trial:
    """Each array has a value for each deal."""

    hands: Int64s
    legal: Int64s  # the set of words
    results: dict[str, Floats]  # by word


def _try_words(study: Study, setup: Setup, first: Opening, bot: str) -> _Trial:
    kind, table = first.decision, setup.with_bots([bot])
    count = min(max(SAMPLES_IN_ALL * study.count(setup, bot) // len(kind.words), FEWEST_GAMES), MOST_KEPT)
    legal, results = np.zeros(count, np.int64), {}
    for number, word in enumerate(kind.words):
        forced = setup.bot_name(with_change(bot, f"{kind.name}:{word}"))
        played = draw_sample(study, table.with_seats({first.seat: forced}), count, first.place)
        legal |= (played.watched == number).astype(np.int64) << number
        ahead, divisor = leads(setup, played.scores) if _has_partners(setup) else (played.scores, 1)
        results[word] = ahead[first.seat] / divisor
    return _Trial(played.hands[first.seat], legal, results)


def _has_partners(setup: Setup) -> bool:
    return len(setup.sides) < setup.players


def suit_named(pack: Pack, word: str) -> Cards:
    """0 if the word names no suit."""
    with contextlib.suppress(InputError):
        if pack.cards([word]) in pack.suits:
            return pack.cards([word])
    return 0


def _lengths(hands: Int64s, cards: Cards) -> Int64s:
    lengths: Int64s = np.sum([hands & card != 0 for card in each(cards)], axis=0, dtype=np.int64)
    return lengths


def _heights(pack: Pack, hands: Int64s, cards: Cards) -> Floats:
    """The mean rank of those of the cards that are held. Holding none counts as middling."""
    ranks = {card: pack.rank_of(card) for card in each(cards)}
    totals, lengths = sum((hands & card != 0) * rank for card, rank in ranks.items()), _lengths(hands, cards)
    return np.where(lengths > 0, totals / np.maximum(lengths, 1), np.mean(list(ranks.values())))


def _options(setup: Setup, trial: _Trial, words: list[str]) -> dict[str, Floats]:
    """What each way to choose brings. Where any suit may be named, the ways include "longest suit" and the like."""
    pack, cards = setup.pack, setup.new_game().cards
    options = {word: trial.results[word] for word in words}
    suits = {word: suit & cards for word in words if (suit := suit_named(pack, word)) & cards}
    if len(suits) > 1 and sum(set(suits.values())) == cards & ~pack.extras:
        by_suit = np.array([options[word] for word in suits])
        lengths = np.array([_lengths(trial.hands, suit) for suit in suits.values()])
        heights = np.array([_heights(pack, trial.hands, suit) for suit in suits.values()])
        keys = {"longest suit": lengths, "shortest suit": -lengths, "highest suit": heights, LOWEST_SUIT: -heights}
        deals = np.arange(len(trial.hands))
        options |= {name: by_suit[key.argmax(axis=0), deals] for name, key in keys.items()}
    return options


def _kinds(setup: Setup, hands: Int64s, words: list[str], cuts: Floats) -> dict[str, Mask]:
    """By height, and then, where only one suit may be named, by the number of its cards."""
    pack = setup.pack
    bands = np.searchsorted(cuts, _hand_heights(setup, hands))
    kinds = {name: bands == band for band, name in enumerate(HEIGHTS)}
    suits = [suit for word in words if (suit := suit_named(pack, word))]
    if len(suits) == 1:
        lengths = _lengths(hands, suits[0])
        kinds |= {f"{length} in {pack.suit_name(suits[0])}": lengths == length for length in np.unique(lengths)}
    return kinds


def _hand_heights(setup: Setup, hands: Int64s) -> Floats:
    return _heights(setup.pack, hands, setup.new_game().cards & ~setup.pack.extras)


@dataclass(frozen=True)
class _Table:
    """One bot's results, signed so that more is better."""

    kinds: dict[str, Mask]
    options: dict[str, Floats]
    limits: Limits  # of the difference between two results

    def mean(self, kind: str, option: str) -> float:
        return float(self.options[option][self.kinds[kind]].mean())

    def best(self, kind: str) -> str:
        return max(self.options, key=lambda option: self.mean(kind, option))

    def beats(self, kind: str, option: str, other: str) -> bool:
        """It allows for the option's having been picked as the best."""
        gains = (self.options[option] - self.options[other])[self.kinds[kind]]
        return Moments.of(gains, limits=self.limits).estimate(ALPHA / len(self.options)).low > 0

    def pick(self, kind: str) -> Pick:
        best = self.best(kind)
        return Pick(best, all(self.beats(kind, best, other) for other in self.options if other != best))

    def view_of(self, kind: str, option: str) -> Agreement:
        """Whether this bot too does best with that option."""
        if kind not in self.kinds or not self.kinds[kind].any():
            return "unsure"
        best = self.best(kind)
        if best == option:
            return "holds"
        return "differs" if self.beats(kind, best, option) else "unsure"


def _shown(table: _Table, picks: dict[str, Pick], pack: Pack) -> tuple[str, ...]:
    """The best options, in their order. Suits by name go last where there are other ways to choose one."""
    picked = {pick.option for pick in picks.values()}
    options = list(table.options)
    if "longest suit" in options:
        options = [option for option in options if option in picked or not suit_named(pack, option)]
    ranked = sorted(options, key=lambda option: (option not in picked, -table.options[option].mean()))
    return tuple(option for option in options if option in ranked[: max(MOST_OPTIONS, len(picked))])


def measure_suiting(study: Study, setup: Setup) -> Suiting | None:
    """None for a game that does not open with a choice of words, or whose cards have no ranks."""
    first = opening(study, setup)
    if first is None or not setup.new_game().cards & ~setup.pack.extras:
        return None
    trials = [_try_words(study, setup, first, bot) for bot in study.bots]
    sets, times = np.unique(trials[0].legal, return_counts=True)
    usual = int(sets[times.argmax()])
    words = [word for word in first.decision.words if first.decision.move(word) & usual]
    if len(words) < 2:
        return None
    cuts = np.quantile(_hand_heights(setup, trials[0].hands), list(HEIGHTS.values())[:-1])
    sign = -1 if study.game.low_wins and not _has_partners(setup) else 1
    balance = study.balance(setup, "random")
    width = balance.width(SCORE)
    limits = (-width, width) if _has_partners(setup) else balance.limits(SCORE)

    def tabulated(trial: _Trial) -> _Table:
        kinds = {name: mask & (trial.legal == usual) for name, mask in _kinds(setup, trial.hands, words, cuts).items()}
        options = {name: sign * results for name, results in _options(setup, trial, words).items()}
        return _Table(kinds, options, (limits[0] - limits[1], limits[1] - limits[0]))

    table, second = map(tabulated, trials)
    count = int(times.max())
    picks = {kind: table.pick(kind) for kind, mask in table.kinds.items() if mask.sum() > RAREST_KIND * count}
    views = {kind: second.view_of(kind, pick.option) for kind, pick in picks.items() if pick.clear}
    options = _shown(table, picks, setup.pack)
    return Suiting(
        opening=first,
        count=count,
        always_open=len(sets) == 1,
        cuts=tuple(cuts.tolist()),
        options=options,
        results={
            (kind, option): Moments.of(sign * table.options[option][table.kinds[kind]], limits=limits).estimate()
            for kind, option in product(picks, options)
        },
        picks=picks,
        second_picks={kind: second.best(kind) for kind, view in views.items() if view == "differs"},
        agreement=agreement.of_all(views.values()),
    )
