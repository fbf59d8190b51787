"""The section "How to play": the tips, what each card is worth to its holder, and the learning curve."""

from typing import Literal, NamedTuple

import numpy as np

from simcards.analyses.duel.contests import difference_limits, gain_unit
from simcards.analyses.learn.learning import usual_curve
from simcards.analyses.learn.strategy import HOW_TO_READ, find_strategy
from simcards.analyses.report import wording
from simcards.analyses.report.document import Advice, Check, Figure, Section, agreement_of, agreement_of_all
from simcards.analyses.report.experiments import leads, sample
from simcards.analyses.report.openings import openings_figure
from simcards.analyses.report.study import FEWEST_GAMES, Study, StudyPart
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.packs import Pack
from simcards.present import text
from simcards.present.charts import Chart, HeatMap, Point
from simcards.stats.estimates import ALPHA, Moments

CURVE_DIVISOR = 2  # a stage of the learning curve plays this fraction of the deals of a duel
RANK_WORDS = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}


class Group(NamedTuple):
    """Cards that are valued together. A card stands with all its copies."""

    kind: Literal["card", "rank", "suit"]
    cards: Cards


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
    """Measures what each group of cards is worth.

    A deal adds one value to a group: the mean lead of those who were dealt its cards.
    """
    played = sample(study, setup, bot)
    ahead, divisor = leads(setup, played.scores)
    limits = difference_limits(setup)
    holders = {card: played.hands & card != 0 for card in each(setup.new_game().cards)}
    totals = {card: (ahead * held).sum(axis=0) for card, held in holders.items()}
    worths = {}
    for group in groups:
        dealt = np.sum([holders[card].any(axis=0) for card in each(group.cards)], axis=0)
        total = np.sum([totals[card] for card in each(group.cards)], axis=0)
        worths[group] = Moments.of(total[dealt > 0] / dealt[dealt > 0], divisor, limits)
    return worths


def _surest(worths: dict[Group, Moments], sign: int) -> Group | None:
    """Picks the group whose worth is surest to have this sign, with Bonferroni's correction.

    A single card is picked only if it surely stands out from its rank and its suit.
    """
    floors = {group: (worth.estimate(ALPHA / len(worths)) * sign).low for group, worth in worths.items()}

    def stands_out(group: Group) -> bool:
        wholes = [other for other in worths if group.kind == "card" != other.kind and other.cards & group.cards]
        return all(floors[group] > sign * worths[whole].mean for whole in wholes)

    group = max(filter(stands_out, worths), key=floors.__getitem__)
    return group if floors[group] > 0 else None


def _group_name(pack: Pack, group: Group) -> str:
    card = lowest(group.cards)
    if group.kind == "rank":
        return f"any {RANK_WORDS.get(pack.rank_name(card), pack.rank_name(card))}"
    return f"any of the {pack.suit_name(card)}" if group.kind == "suit" else pack.name(card)


def _cards_figure(study: Study, part: StudyPart) -> Figure:
    pack, groups, where = part.setup.pack, _groups(part.setup), wording.in_part(part.name)
    worths, second = (_worths(study, part.setup, bot, groups) for bot in study.bots)
    notable = {word: group for word, sign in (("good", 1), ("bad", -1)) if (group := _surest(worths, sign))}
    clauses, agreements = [], []
    for word, group in notable.items():
        worth = worths[group].estimate()
        size = f"{text.rough(worth, signed=True)} points a deal"
        clauses.append(f"a {word} card to be dealt{where} is {_group_name(pack, group)}, worth {size}")
        agreements.append(agreement_of(worth.sign or None, second[group].estimate().sign or None))
    title = wording.capitalized("; ".join(clauses)) or f"No single card is shown to help or hurt its holder{where}"

    by_card = {lowest(group.cards): worths[group].estimate() for group in groups if group.kind == "card"}
    cells = {}
    for card in sorted(by_card, key=lambda card: (bool(card & pack.extras), -pack.rank_of(card), card)):
        place = (pack.name(card), "no suit") if card & pack.extras else (pack.rank_name(card), pack.suit_name(card))
        cells[place] = by_card[card]
    return Figure(
        key=wording.part_key("cards", part.name),
        chart=HeatMap(
            title,
            "points a deal by which its holder beats the rivals (more is better)",
            cells,
            reference=0,
        ),
        reading="Orange cards help whoever is dealt them, and purple ones hurt.",
        counts={study.bots.main: len(sample(study, part.setup, study.bots.main).watched)},
        check=Check.of(study.bots, agreement_of_all(agreements)) if notable else None,
    )


def _curve_figure(study: Study, count: int) -> Figure:
    points = [
        Point(str(stage.deals), stage.gain, part.name)
        for part in study.parts
        for stage in usual_curve(part.setup, study.numbers(count), study.schedule)
    ]
    title = "What learned gains among random players as it teaches itself"
    axis = f"{wording.gain_unit(study.deals, 'it')} (more is better)"
    return Figure(
        key="learning",
        chart=Chart(title, axis, points, reference=0, along="deals of training", logarithmic=True),
        reading="A curve that flattens early means that beating random play is soon learned.",
        counts={LEARNED: count},
        line_up="learned, at each stage of its training, among random players",
    )


def _advice(study: Study, count: int) -> list[Advice]:
    advice = []
    for part in study.parts:
        found = find_strategy(part.setup, study.numbers(count), study.schedule)
        opening = f"{wording.capitalized(part.name)}: " * bool(part.name) + found.finding
        advice.append(Advice(opening, found.helpful_tips))
    if any(one.tips for one in advice):
        worth = f"A tip's worth is how much worse its follower does without it, in {gain_unit(study.deals)}."
        advice.append(Advice(f"{HOW_TO_READ} {worth}"))
    return advice


def playing_section(study: Study) -> Section:
    count = study.count(study.deals, LEARNED, "random")
    figures = [figure for part in study.parts if (figure := openings_figure(study, part))]
    figures += [_cards_figure(study, part) for part in study.parts]
    figures.append(_curve_figure(study, max(count // CURVE_DIVISOR, FEWEST_GAMES)))
    return Section("How to play", None, figures, _advice(study, count), early=True)
