"""The section "How to play": the tips, the openings, and what each card is worth to its holder."""

from simcards.analyses.duel.contests import gain_unit
from simcards.analyses.learn.strategy import HOW_TO_READ, find_strategy
from simcards.analyses.report import wording
from simcards.analyses.report.document import Advice, Figure, Section
from simcards.analyses.report.experiments import sample
from simcards.analyses.report.openings import openings_figure
from simcards.analyses.report.study import Study
from simcards.catalog.specs import LEARNED
from simcards.model.bits import each
from simcards.present.charts import HeatMap

MOST_FOR_TIPS = 10_000  # deals, each of which is played without each tip in turn


def _cards_figure(study: Study, part: str) -> Figure:
    """Measures by how much the holder of a card does better than the mean. A card stands with all its copies."""
    setup, pack = study.parts[part], study.setup.pack
    played, cells = sample(study, setup, study.bots.main), {}
    above_mean = played.aims - round(played.aims.mean())
    for card in sorted(each(setup.new_game().cards), key=lambda card: (bool(card & pack.extras), -pack.rank_of(card))):
        place = (pack.name(card), "no suit") if card & pack.extras else (pack.rank_name(card), pack.suit_name(card))
        if place not in cells:
            held = played.held(pack.read(pack.name(card)))
            copies = held.sum(axis=0)
            cells[place] = played.mean_aim((above_mean * held).sum(axis=0) / copies.clip(1), copies > 0)
    title = f"what each card is worth to its holder{wording.in_part(part)}"
    chart = HeatMap(title, f"{gain_unit(setup)} (more is better)", cells, reference=0)
    reading = "Orange cards help whoever is dealt them, and purple ones hurt."
    return Figure(wording.part_key("cards", part), chart, reading, {study.bots.main: len(played.numbers)})


def _advice(study: Study) -> list[Advice]:
    advice = []
    for part, setup in study.parts.items():
        count = min(study.count(setup, LEARNED, "random"), MOST_FOR_TIPS)
        found = find_strategy(setup, range(study.start, study.start + count), study.schedule)
        advice.append(Advice(f"{wording.capitalized(part)}: " * bool(part) + found.finding, found.helpful_tips))
    if any(one.tips for one in advice):
        worth = f"A tip's worth is how much worse its follower does without it, in {gain_unit(study.deals)}."
        advice.append(Advice(f"{HOW_TO_READ} {worth}"))
    return advice


def playing_section(study: Study) -> Section:
    """Players who all win together gain alike by a card, whoever holds it."""
    figures = [figure for part in study.parts if (figure := openings_figure(study, part))]
    if study.setup.players == 1 or not study.setup.is_cooperative:
        figures += [_cards_figure(study, part) for part in study.parts]
    return Section("How to play", None, figures, advice=_advice(study))
