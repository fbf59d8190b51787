"""The figure of which bid suits which hand. The seat that opens tries each word on the same deals.

It knows no game: hands are sorted by how high their cards are, and a word that names a suit is recognised as one.
"""

import contextlib
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np
from numpy.typing import NDArray

from simcards.analyses.balance import Floats
from simcards.analyses.duel.contests import aim_scale, difference_limits, gain_unit
from simcards.analyses.report import wording
from simcards.analyses.report.document import Agreement, Check, Figure, agreement_of_all
from simcards.analyses.report.experiments import draw_sample, pilot
from simcards.analyses.report.study import FEWEST_GAMES, MOST_KEPT, Study, StudyPart, with_change
from simcards.catalog.referee import Deal
from simcards.catalog.setup import Setup, Stake
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Decision
from simcards.model.game import Game, decision_named
from simcards.model.packs import Pack
from simcards.present import text
from simcards.present.charts import HeatMap
from simcards.stats.estimates import ALPHA, UNLIMITED, Limits, Moments, difference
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
class Opening:
    """The first choice of a deal, where that is among words."""

    decision: Decision
    seat: int
    place: int  # among the moves of the deal


def _first_choice(game: type[Game], deal: Deal) -> Opening | None:
    for place, move in enumerate(deal.moves):
        kind = decision_named(game, move.decision)
        if move.choices > 1 and not kind.chance:
            return Opening(kind, move.seat, place) if kind.words else None
    return None


@dataclass(frozen=True)
class _Trial:
    """The results of trying each word. Each array has a value for each deal."""

    hands: Int64s
    legal: Int64s  # the set of words
    results: dict[str, Floats]  # by word, in the chooser's aim


def _try_words(study: Study, setup: Setup, first: Opening, bot: str) -> _Trial:
    kind, table = first.decision, setup.with_bots([bot])
    count = min(max(SAMPLES_IN_ALL * study.count(setup, bot) // len(kind.words), FEWEST_GAMES), MOST_KEPT)
    legal, results = np.zeros(count, np.int64), {}
    for number, word in enumerate(kind.words):
        forced = setup.bot_name(with_change(bot, f"{kind.name}:{word}"))
        played = draw_sample(study, table.with_seats({first.seat: forced}), count, first.place)
        legal |= (played.watched == number).astype(np.int64) << number
        results[word] = played.aims[first.seat] / aim_scale(setup)
    return _Trial(played.hands[first.seat], legal, results)


def _suit_named(pack: Pack, word: str) -> Cards:
    """Returns 0 if the word names no suit."""
    with contextlib.suppress(InputError):
        if pack.cards([word]) in pack.suits:
            return pack.cards([word])
    return 0


def _lengths(hands: Int64s, cards: Cards) -> Int64s:
    lengths: Int64s = np.sum([hands & card != 0 for card in each(cards)], axis=0, dtype=np.int64)
    return lengths


def _heights(pack: Pack, hands: Int64s, cards: Cards) -> Floats:
    """Returns the mean rank of those of the cards that are held. Holding none counts as middling."""
    ranks = {card: pack.rank_of(card) for card in each(cards)}
    totals, lengths = sum((hands & card != 0) * rank for card, rank in ranks.items()), _lengths(hands, cards)
    return np.where(lengths > 0, totals / np.maximum(lengths, 1), np.mean(list(ranks.values())))


def _options(setup: Setup, trial: _Trial, words: list[str]) -> dict[str, Floats]:
    """Returns what each way to choose brings. If any suit may be named, "longest suit" and the like are ways too."""
    pack, cards = setup.pack, setup.new_game().cards
    options = {word: trial.results[word] for word in words}
    suits = {word: suit & cards for word in words if (suit := _suit_named(pack, word)) & cards}
    if len(suits) > 1 and sum(set(suits.values())) == cards & ~pack.extras:
        by_suit = np.array([options[word] for word in suits])
        lengths = np.array([_lengths(trial.hands, suit) for suit in suits.values()])
        heights = np.array([_heights(pack, trial.hands, suit) for suit in suits.values()])
        keys = {"longest suit": lengths, "shortest suit": -lengths, "highest suit": heights, LOWEST_SUIT: -heights}
        deals = np.arange(len(trial.hands))
        options |= {name: by_suit[key.argmax(axis=0), deals] for name, key in keys.items()}
    return options


def _kinds(setup: Setup, hands: Int64s, words: list[str], cuts: Floats) -> dict[str, Mask]:
    """Sorts the hands by height, and then, where only one suit may be named, by the number of its cards."""
    pack = setup.pack
    bands = np.searchsorted(cuts, _hand_heights(setup, hands))
    kinds = {name: bands == band for band, name in enumerate(HEIGHTS)}
    suits = [suit for word in words if (suit := _suit_named(pack, word))]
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
        """Tells whether one option surely does better than another, allowing for its having been picked as the best."""
        gains = (self.options[option] - self.options[other])[self.kinds[kind]]
        return Moments.of(gains, limits=self.limits).estimate(ALPHA / len(self.options)).low > 0

    def is_clear(self, kind: str, best: str) -> bool:
        return all(self.beats(kind, best, other) for other in self.options if other != best)

    def view_of(self, kind: str, option: str) -> Agreement:
        """Tells whether this bot too does best with that option."""
        if kind not in self.kinds or not self.kinds[kind].any():
            return "unsure"
        best = self.best(kind)
        if best == option:
            return "holds"
        return "differs" if self.beats(kind, best, option) else "unsure"


def _shown(table: _Table, picked: set[str], pack: Pack) -> tuple[str, ...]:
    """Returns the best options, in their order. Suits by name go last where there are other ways to choose one."""
    options = list(table.options)
    if "longest suit" in options:
        options = [option for option in options if option in picked or not _suit_named(pack, option)]
    ranked = sorted(options, key=lambda option: (option not in picked, -table.options[option].mean()))
    return tuple(option for option in options if option in ranked[: max(MOST_OPTIONS, len(picked))])


def _option_name(pack: Pack, option: str) -> str:
    suit = _suit_named(pack, option)
    return pack.suit_name(suit) if suit else option


def _title(decision: str, where: str, clear: dict[str, str], kinds: int) -> str:
    """Says which option is best.

    `clear` has the best option for each kind of hand that surely has one, out of so many `kinds`.
    """
    if not clear:
        return f"No {decision} is shown to be the best for any kind of hand{where}"
    clauses = []
    for option, grouped in groupby(clear, key=clear.__getitem__):
        alike = list(grouped)
        clauses.append(f"“{option}” with {'every kind of hand' if len(alike) == kinds else text.listing(alike, 'or')}")
    return f"Of those tried, the best {decision}{where} is {'; '.join(clauses)}"


def _sorting(setup: Setup, cuts: Floats) -> str:
    """Says how to tell the kind of a hand. Ranks are counted from the lowest one's face value, if it has any."""
    pack = setup.pack
    by_rank = sorted(each(setup.new_game().cards & ~pack.extras), key=pack.rank_of)
    bottom, top = (pack.rank_name(card) for card in (by_rank[0], by_rank[-1]))
    shift = (int(bottom) if bottom.isdecimal() else 1) - pack.rank_of(by_rank[0])
    scale = f"from {shift + pack.rank_of(by_rank[0])} for {bottom} to {shift + pack.rank_of(by_rank[-1])} for {top}"
    *bounded, highest = (name.removesuffix(" cards") for name in HEIGHTS)
    bands = ", ".join(f"{name} up to {cut + shift:.1f}" for name, cut in zip(bounded, cuts, strict=True))
    return f"Hands are sorted by their mean rank, counted {scale}: {bands}, and {highest} above that."


def openings_figure(study: Study, part: StudyPart) -> Figure | None:
    """Charts the best opening for each kind of hand.

    A game has none unless it always opens with the same choice of words, and its cards have ranks.
    """
    setup, pack = part.setup, part.setup.pack
    first, *others = {_first_choice(study.game, deal) for deal in pilot(study, setup)}
    if others or first is None or not setup.new_game().cards & ~pack.extras:
        return None
    trials = [_try_words(study, setup, first, bot) for bot in study.bots]
    sets, times = np.unique(trials[0].legal, return_counts=True)
    usual = int(sets[times.argmax()])
    words = [word for word in first.decision.words if first.decision.move(word) & usual]
    if len(words) < 2:
        return None
    cuts = np.quantile(_hand_heights(setup, trials[0].hands), list(HEIGHTS.values())[:-1])
    sign, unit = -1 if study.game.low_wins else 1, wording.score_axis(setup, "the chooser")
    limits: Limits = setup.score_range()
    if setup.stake is not Stake.POINTS:
        sign, unit = 1, f"the chooser's {gain_unit(setup)} (more is better)"
        limits = difference_limits(setup) if setup.stake is Stake.LEAD else UNLIMITED

    def tabulated(trial: _Trial) -> _Table:
        kinds = {name: mask & (trial.legal == usual) for name, mask in _kinds(setup, trial.hands, words, cuts).items()}
        return _Table(kinds, _options(setup, trial, words), difference(limits, limits))

    table, second = map(tabulated, trials)
    count = int(times.max())
    picks = {kind: table.best(kind) for kind, mask in table.kinds.items() if mask.sum() > RAREST_KIND * count}
    clear = {kind: option for kind, option in picks.items() if table.is_clear(kind, option)}
    cells = {}
    for kind, option in product(picks, _shown(table, set(picks.values()), pack)):
        results = sign * table.options[option][table.kinds[kind]]
        cells[kind, _option_name(pack, option)] = Moments.of(results, limits=limits).estimate()
    named = {kind: _option_name(pack, option) for kind, option in clear.items()}
    title = _title(first.decision.name, wording.in_part(part.name), named, len(picks))
    opener = wording.capitalized(wording.SeatNames.of(study).subject((first.seat,)))
    reading = (
        f"{opener} chooses first, and tries each choice on the same deals. {_sorting(setup, cuts)} "
        "The figures are for this bot, which has little practice at the choices that it would not have made."
    )
    if LOWEST_SUIT in table.options:
        reading += f" The {LOWEST_SUIT} is the one in which the hand's cards have the lowest mean rank."
    if len(sets) > 1:
        reading += " These are the deals in which just these choices are open."
    agreement = agreement_of_all(second.view_of(kind, option) for kind, option in clear.items())
    return Figure(
        key=wording.part_key("openings", part.name),
        chart=HeatMap(title, unit, cells),
        reading=reading,
        counts={study.bots.main: count},
        check=Check.of(study.bots, agreement) if clear else None,
    )
