"""What makes a good hand? How the player who is dealt each card fares."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from simcards.analyses.balance.balance import SCORE
from simcards.analyses.report import agreement
from simcards.analyses.report.agreement import Agreement
from simcards.analyses.report.samples import leads, sample
from simcards.analyses.report.study import Study
from simcards.catalog.setup import Setup
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.stats.estimates import ALPHA, Estimate, Moments


class Group(NamedTuple):
    """Cards that are valued together."""

    kind: Literal["card", "rank", "suit"]
    cards: Cards


@dataclass(frozen=True)
class Notable:
    """The cards that are surest to be good, or to be bad."""

    group: Group
    worth: Estimate
    second_worth: Estimate  # with the second bot


@dataclass(frozen=True)
class CardWorths:
    """The worth of a card is its holder's lead over the rivals, in points a deal."""

    count: int
    by_card: dict[Cards, Estimate]  # a card stands with all its copies
    best: Notable | None
    worst: Notable | None
    agreement: Agreement


def _groups(setup: Setup) -> list[Group]:
    pack, cards = setup.pack, setup.new_game().cards
    alike = {
        "card": [pack.read(pack.name(card)) for card in each(cards)],
        "rank": [pack.same_rank(card) for card in each(cards & ~pack.extras)],
        "suit": list(pack.suits),
    }
    found: dict[Cards, Group] = {}
    for kind in ("card", "rank", "suit"):
        for members in alike[kind]:
            found.setdefault(members & cards, Group(kind, members & cards))
    return [group for group in found.values() if group.cards]


def _worths(study: Study, setup: Setup, bot: str, groups: list[Group]) -> dict[Group, Moments]:
    """A deal adds one value to a group: the mean lead of those who were dealt its cards."""
    played = sample(study, setup, bot)
    ahead, divisor = leads(setup, played.scores)
    width = study.balance(setup, "random").width(SCORE)
    holders = {card: played.hands & card != 0 for card in each(setup.new_game().cards)}
    totals = {card: (ahead * held).sum(axis=0) for card, held in holders.items()}
    worths = {}
    for group in groups:
        dealt = np.sum([holders[card].any(axis=0) for card in each(group.cards)], axis=0)
        total = np.sum([totals[card] for card in each(group.cards)], axis=0)
        worths[group] = Moments.of(total[dealt > 0] / dealt[dealt > 0], divisor, limits=(-width, width))
    return worths


def card_worths(study: Study, setup: Setup) -> CardWorths:
    groups = _groups(setup)
    worths, second = (_worths(study, setup, bot, groups) for bot in study.bots)
    widened = {group: worth.estimate(ALPHA / len(groups)) for group, worth in worths.items()}

    def surest(sign: int) -> Notable | None:
        """A single card is named only if it surely stands out from its rank and its suit."""
        floors = {group: (worth * sign).low for group, worth in widened.items()}

        def stands_out(group: Group) -> bool:
            wholes = [other for other in groups if group.kind == "card" != other.kind and other.cards & group.cards]
            return all(floors[group] > sign * worths[whole].mean for whole in wholes)

        group = max(filter(stands_out, groups), key=floors.__getitem__)
        if agreement.sure_sign(widened[group]) != sign:
            return None
        return Notable(group, worths[group].estimate(), second[group].estimate())

    best, worst = surest(1), surest(-1)
    signs = [map(agreement.sure_sign, (found.worth, found.second_worth)) for found in (best, worst) if found]
    return CardWorths(
        count=sample(study, setup, study.bots.main).scores.shape[1],
        by_card={lowest(group.cards): worths[group].estimate() for group in groups if group.kind == "card"},
        best=best,
        worst=worst,
        agreement=agreement.of_all(agreement.of_answers(*pair) for pair in signs),
    )
