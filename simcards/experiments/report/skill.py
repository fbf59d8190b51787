"""Does skill pay? What stronger and stronger bots gain, and how soon that shows."""

import math
from dataclasses import dataclass
from itertools import product

from simcards.experiments.report.gains import Gains, Measured, duel, judge
from simcards.experiments.report.presets import MATCH_BUDGETS
from simcards.experiments.report.study import Study
from simcards.experiments.report.telling import deals_to_tell
from simcards.model.options import Unit
from simcards.run.setup import Setup
from simcards.stats.estimates import Estimate


@dataclass(frozen=True)
class Ladder:
    """What each bot gains in place of one of the field. The subject of a gain is that bot."""

    unit: Unit
    field: str
    gains: Gains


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
    soonest: Telling | None  # the part in which sensible play surely tells soonest from random play


def _heroes(study: Study, setup: Setup) -> list[str]:
    """From the weakest to the strongest."""
    heroes = ["heuristic"] if study.sensible == "heuristic" else []
    heroes += [f"mc:{budget}" for budget in study.preset.budgets if not setup.in_match or budget in MATCH_BUDGETS]
    if study.count(setup, "expert"):
        heroes.append("expert")
    return heroes


def _ladder(study: Study, unit: Unit, field: str) -> Ladder:
    parts = study.parts_of(unit)
    heroes = [hero for hero in _heroes(study, parts[0].setup) if hero != field]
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
    ladders = []
    for unit in study.units:
        fields = ("random", study.sensible) if unit == "deal" else ("random",)
        ladders += [_ladder(study, unit, field) for field in fields]

    strongest = _heroes(study, study.deals)[-1]
    sensible = _tellings(study, study.sensible, "random")
    tellings = (*sensible, *_tellings(study, strongest, "random"), *_tellings(study, strongest, study.sensible))
    bounded = [telling for telling in sensible if math.isfinite(telling.deals.high)]
    return Skill(tuple(ladders), tellings, soonest=min(bounded, key=lambda found: found.deals.high, default=None))
