"""The figure of which bid suits which hand. The seat that opens tries each word on the same deals.

It knows no game: hands are sorted by how high their cards are, and a word that names a suit is recognised as one.
"""

import contextlib
from itertools import product
from typing import NamedTuple

import numpy as np

from simcards.analyses.balance import Floats
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure
from simcards.analyses.report.experiments import Mask, Sample, draw_sample, pilot
from simcards.analyses.report.study import FEWEST_GAMES, MOST_KEPT, Study, with_change
from simcards.catalog.referee import Deal
from simcards.catalog.setup import Setup
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Decision
from simcards.model.game import Game
from simcards.model.packs import Pack
from simcards.present.charts import HeatMap
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

# By the mean rank of a hand: each band's name, and the share of all hands that lie in it or below it.
HEIGHTS = {"very low": 0.05, "low": 0.3, "middling": 0.7, "high": 0.95, "very high": 1.0}
MOST_OPTIONS = 7  # that are shown
RAREST_KIND = 0.02  # of hand that is shown


class Opening(NamedTuple):
    """The first choice of a deal, where that is among words."""

    decision: Decision
    seat: int
    place: int  # among the moves of the deal


def _first_choice(game: type[Game], deal: Deal) -> Opening | None:
    for place, move in enumerate(deal.moves):
        kind = move.kind(game)
        if move.choices > 1 and not kind.chance:
            return Opening(kind, move.seat, place) if kind.words else None
    return None


def _try_words(study: Study, setup: Setup, first: Opening) -> dict[str, Sample]:
    """Makes the opener choose each word, in all the deals where it is legal. Those that never are fall away."""
    kind, bot, samples = first.decision, study.bots.main, {}
    count = min(max(study.count(setup, bot) // len(kind.words), FEWEST_GAMES), MOST_KEPT)
    for word in kind.words:
        forced = setup.bot_name(with_change(bot, f"{kind.name}:{word}"))
        with contextlib.suppress(InputError):
            runs = study.runs(setup.with_bots([bot]).with_seats({first.seat: forced}), count)
            samples[word] = draw_sample(study, runs, first.place)
    return samples


def _suit_named(pack: Pack, word: str) -> Cards:
    """Returns 0 if the word names no suit."""
    with contextlib.suppress(InputError):
        if pack.cards([word]) in pack.suits:
            return pack.cards([word])
    return 0


class _Hands(NamedTuple):
    """The opener's hand in each deal."""

    pack: Pack
    held: dict[Cards, Int64s]  # for each card that has a rank: 1 in the deals in which it was dealt that

    def lengths(self, cards: Cards) -> Int64s:
        lengths: Int64s = np.sum([held for card, held in self.held.items() if card & cards], axis=0)
        return lengths

    def heights(self, cards: Cards) -> Floats:
        """Returns the mean rank of those of the cards that are held. Holding none counts as middling."""
        ranks = {card: self.pack.rank_of(card) for card in self.held if card & cards}
        totals, lengths = sum(self.held[card] * rank for card, rank in ranks.items()), self.lengths(cards)
        return np.where(lengths > 0, totals / np.maximum(lengths, 1), np.mean(list(ranks.values())))

    def kinds(self) -> dict[str, Mask]:
        """Sorts the hands by height."""
        heights = self.heights(self.pack.all)
        bands = np.searchsorted(np.quantile(heights, list(HEIGHTS.values())), heights)
        return {f"{name} cards": bands == band for band, name in enumerate(HEIGHTS)}

    def ways_to_choose(self, aims: dict[Cards, Int64s]) -> dict[str, Int64s]:
        """Returns what each way to choose a suit brings, given what each suit does."""
        by_suit = np.array(list(aims.values()))
        lengths, heights = np.array(list(map(self.lengths, aims))), np.array(list(map(self.heights, aims)))
        keys = {"longest suit": lengths, "shortest suit": -lengths, "highest suit": heights, "lowest suit": -heights}
        return {name: by_suit[key.argmax(axis=0), np.arange(by_suit.shape[1])] for name, key in keys.items()}


def openings_figure(study: Study, part: str) -> Figure | None:
    """Charts what each opening brings with each kind of hand, in the deals that offer the commonest set of them.

    A game has none unless it always opens with the same choice of words, and its cards have ranks.
    """
    setup, pack = study.parts[part], study.setup.pack
    first, *others = {_first_choice(study.game, deal) for deal in pilot(study, setup)}
    ranked = setup.new_game().cards & ~pack.extras
    if others or first is None or not ranked:
        return None
    samples = _try_words(study, setup, first)
    legal = np.array([one.watched == first.decision.words.index(word) for word, one in samples.items()]).T
    sets, which, times = np.unique(legal, axis=0, return_inverse=True, return_counts=True)
    aims = {
        word: samples[word].aims[first.seat]
        for word, is_open in zip(samples, sets[times.argmax()], strict=True)
        if is_open
    }
    if len(aims) < 2:
        return None
    played = next(iter(samples.values()))
    hands = _Hands(pack, {card: played.held(card)[first.seat] for card in each(ranked)})
    suits = {word: suit & ranked for word in aims if (suit := _suit_named(pack, word)) & ranked}
    by_suit = {suits[word]: aims.pop(word) for word in suits}
    if len(suits) > 1 and sum(by_suit) == ranked:
        aims |= hands.ways_to_choose(by_suit)
    else:
        aims |= {pack.suit_name(suit): own for suit, own in by_suit.items()}
    kinds = {name: mask & (which == times.argmax()) for name, mask in hands.kinds().items()}
    kinds = {name: mask for name, mask in kinds.items() if mask.sum() > RAREST_KIND * times.max()}
    best_first = sorted(aims, key=lambda option: -aims[option].mean())
    shown = [option for option in aims if option in best_first[:MOST_OPTIONS]]
    cells = {(kind, option): played.mean_aim(aims[option], kinds[kind]) for kind, option in product(kinds, shown)}
    title = f"which “{first.decision.name}” suits which hand{wording.in_part(part)}"
    role = wording.role(study, (first.seat,))
    reading = (
        f"Seat {first.seat}{role} tries each choice on the same deals, and has little practice at those that it would "
        "not have made. Hands and suits are high or low by their mean rank."
    )
    chart = HeatMap(title, f"{wording.gain_unit(setup)} (more is better)", cells)
    return Figure(wording.part_key("openings", part), chart, reading, {study.bots.main: int(times.max())})
