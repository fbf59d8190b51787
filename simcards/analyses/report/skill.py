"""Does skill pay? What stronger and stronger bots gain, and how soon that shows."""

import math
from dataclasses import dataclass
from itertools import product

from simcards.analyses.report.gains import Checked, Gain, Measured, duel, foremost, judge
from simcards.analyses.report.presets import MATCH_BUDGETS
from simcards.analyses.report.study import Study
from simcards.analyses.report.telling import deals_to_tell
from simcards.catalog.setup import Setup
from simcards.model.options import Unit
from simcards.stats.estimates import Estimate


@dataclass(frozen=True)
class Ladder:
    """What each bot gains in place of one of the field. The subject of a gain is that bot."""

    unit: Unit
    field: str
    gains: tuple[Gain, ...]


@dataclass(frozen=True)
class Telling:
    """The fewest deals over which the hero outscores one of the field 3 times in 4."""

    hero: str
    field: str
    part: str
    deals: Estimate
    count: int  # of the deals played


@dataclass(frozen=True)
class Skill:
    ladders: tuple[Ladder, ...]
    tellings: tuple[Telling, ...]
    checked: Checked  # over random players, in the unit that the game is judged by


def _heroes(study: Study, setup: Setup, field: str) -> list[str]:
    """Among competent players, only the strongest searches have anything to show."""
    searches = [f"mc:{budget}" for budget in study.preset.budgets if not setup.in_match or budget in MATCH_BUDGETS]
    heroes = [*(searches if field == "random" else searches[-1:]), study.bots.second, study.bots.main]
    heroes.sort(key=lambda hero: int(hero[3:]) if hero.startswith("mc:") and hero[3:].isdigit() else math.inf)
    counts = study.preset.matches if setup.in_match else study.preset.deals
    if counts.expert and field != "random":
        heroes.append("expert")
    return [hero for hero in dict.fromkeys(heroes) if hero != field or hero == "random" == study.bots.main]


def _ladder(study: Study, unit: Unit, field: str) -> Ladder:
    parts = study.parts_of(unit)
    heroes = _heroes(study, parts[0].setup, field)
    edges = [Measured(hero, part, duel(study, part.setup, hero, field).edge) for hero, part in product(heroes, parts)]
    return Ladder(unit, field, judge(study, edges))


def _tellings(study: Study, hero: str, field: str) -> list[Telling]:
    tellings = []
    for part in study.parts:
        played = duel(study, part.setup, hero, field)
        _, largest = played.edge.limits  # a lead, like an edge, is the difference of two scores
        tellings.append(Telling(hero, field, part.name, deals_to_tell(played.leads, largest), played.edge.count))
    return tellings


def measure_skill(study: Study) -> Skill:
    (main, second), ladders = study.bots, []
    for unit in study.units:
        fields = ("random", main) if unit == "deal" else ("random",)
        ladders += [_ladder(study, unit, field) for field in dict.fromkeys(fields)]

    pairs = dict.fromkeys([(main, "random"), (second, "random"), (main, second)])
    tellings = tuple(telling for hero, field in pairs for telling in _tellings(study, hero, field))
    ours = foremost(gain for gain in ladders[0].gains if gain.subject == main)
    theirs = next(gain for gain in ladders[0].gains if (gain.subject, gain.part) == (second, ours.part))
    return Skill(tuple(ladders), tellings, Checked(ours, theirs))
