"""The section "Does skill pay?", which measures what stronger and stronger bots gain."""

from itertools import product

from simcards.analyses.balance import MATERIAL_DEVIATIONS
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, Finding, Reading, Section
from simcards.analyses.report.experiments import duel, in_deviations, mean_of_parts
from simcards.analyses.report.study import PEEKING_PROBE, Study
from simcards.analyses.report.yardstick import placing, scale_figure, yardstick
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.stats.estimates import Estimate, materiality


def skill(study: Study, bot: str) -> Estimate:
    """Measures what a bot gains among random players in single deals, in standard deviations."""
    return mean_of_parts([in_deviations(study, one, duel(study, one, bot, "random")) for one in study.parts.values()])


def _ladder(study: Study, unit: Unit, field: str) -> Figure:
    """Measures what each bot gains in place of one of the field. Searches are too slow to tell anything in matches."""
    bots = study.judges(unit) if (unit, field) == ("deal", "random") else study.quick_judges(unit)
    heroes, parts = ["random", *bots[::-1]], study.parts_of(unit)
    if unit == "deal":
        heroes[1:1] = [*study.preset.searches, PEEKING_PROBE] if field == "random" else study.preset.searches[-1:]
    rungs = [(hero, part) for hero, part in product(dict.fromkeys(heroes), parts) if hero != field]
    gains = {(hero, part): duel(study, parts[part], hero, field) for hero, part in rungs}
    setup = next(iter(parts.values()))
    cells = {(hero, part): gain.estimate() for (hero, part), gain in gains.items()}
    return Figure(
        key=f"ladder-{unit}-{field}",
        chart=wording.gain_chart(f"gain among {label(field)} players", setup, cells),
        reading="",
        counts={hero: gain.count for (hero, _), gain in gains.items()},
        unit=unit,
        line_up=f"each bot as one {wording.competitor(setup)}, among {label(field)} players",
        is_table=field == "random" or len(parts) == 1,
    )


def _answer(study: Study, gain: Estimate) -> str:
    if not gain.is_known or materiality(gain, MATERIAL_DEVIATIONS) == "negligible":
        return "Hardly."
    return placing(gain, yardstick(study, "skill"), "More") if gain.low > 0 else wording.NOT_KNOWN


def skill_section(study: Study) -> Section:
    """Quotes the better of the two bots, since a weak one tells nothing of the room that the game has for skill."""
    best = max(study.bots, key=lambda bot: (bot != "random", skill(study, bot).low))
    gains = {bot: skill(study, bot) for bot in (best, study.challenger("deal") or best)}
    readings = {bot: Reading(_answer(study, gain), gain) for bot, gain in gains.items()}
    who = f"One {label(best)} {wording.competitor(study.setup)} among random ones"
    detail = f"{who} gains {text.rough(gains[best])} standard deviations a deal"
    if not gains[best].is_known:
        detail = "Random players always fared alike, so there is no scale for a gain"
    figures = [_ladder(study, "deal", field) for field in dict.fromkeys(("random", study.bots.main))]
    figures += [] if study.no_matches else [_ladder(study, "match", "random")]
    finding = Finding.tried(readings, detail, MATERIAL_DEVIATIONS, is_joint=True)
    return Section("Does skill pay?", finding, [*figures, scale_figure(study, "skill", gains[best])])
