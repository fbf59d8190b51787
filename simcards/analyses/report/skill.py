"""The section "Does skill pay?", which measures what stronger and stronger bots gain, and how soon that shows."""

import math
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from simcards.analyses.balance import Floats
from simcards.analyses.duel.contests import difference_limits
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, ReportFinding, Section
from simcards.analyses.report.experiments import Gain, duel, foremost, judge
from simcards.analyses.report.study import PROBE_WORLDS, Study
from simcards.analyses.report.wording import competitor
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import ALPHA, Estimate
from simcards.support.arrays import Int64s

MATCH_BUDGETS = (16, PROBE_WORLDS)  # the searches of a ladder that are quick enough to play matches

THREE_IN_FOUR = 0.75
EXACT_UP_TO = 32  # deals; beyond, a sum of leads is taken to be normal
MOST_STEPS = 2048  # a lead is counted in steps, which are made coarser if the largest would have more
RESAMPLES = 200
TAIL = round((RESAMPLES + 1) * ALPHA / 2)  # the resample that ends the interval, counted from either side
GUESSED_REACH = 3  # where leads have no known limit, an unseen one is so many times the largest seen
ROUNDING = 1e-9

_NORMAL_FACTOR = NormalDist().inv_cdf(THREE_IN_FOUR) ** 2


@dataclass(frozen=True)
class Unseen:
    """A stand-in for a deal unlike any in the sample."""

    chance: float
    lead: float


class Leads:
    """Leads of `-reach` to `reach` steps a deal, convolved by FFT to find how soon their total is positive."""

    def __init__(self, reach: int) -> None:
        self.values = np.arange(-reach, reach + 1)
        self.size = 1 << (2 * reach * EXACT_UP_TO).bit_length()  # of a circle on which no total wraps round
        positive = np.zeros(self.size)
        positive[1 : self.size // 2] = 1
        # The chance of a positive total is the product of its spectrum with this, by Parseval's theorem.
        self.positive = 2 * np.fft.rfft(positive).conj() / self.size
        self.positive[[0, -1]] /= 2

    def _spectrum(self, chances: Floats) -> NDArray[np.complex128]:
        circle = np.zeros(self.size)
        circle[self.values] = chances
        return np.fft.rfft(circle)

    def deals_needed(self, chances: Floats, unseen: Unseen) -> float:
        """Returns the fewest deals whose total is positive 3 times in 4.

        `chances` are those of `values` in an ordinary deal.
        Where totals are worked out exactly, one unseen deal is taken to decide the total.
        """
        ordinary = 1 - unseen.chance
        mean = ordinary * float(chances @ self.values) + unseen.chance * unseen.lead
        if mean <= ROUNDING:
            return math.inf
        variance = ordinary * float(chances @ (self.values - mean) ** 2) + unseen.chance * (unseen.lead - mean) ** 2
        if_normal = _NORMAL_FACTOR * variance / mean**2
        if if_normal < 2 * EXACT_UP_TO:
            one_deal, total = self._spectrum(chances), self.positive.copy()
            for deals in range(1, EXACT_UP_TO + 1):
                total *= one_deal
                all_ordinary = ordinary**deals
                ahead = all_ordinary * total.real.sum() + (1 - all_ordinary if unseen.lead > 0 else 0)
                if ahead >= THREE_IN_FOUR - ROUNDING:
                    return deals
        return max(math.ceil(if_normal), EXACT_UP_TO + 1)


def _in_steps(leads: Int64s) -> tuple[Int64s, int]:
    """Returns the leads as small whole numbers, and the points in a step. A lead that is rounded keeps its sign."""
    step = max(int(np.gcd.reduce(leads.ravel())), 1)
    sizes = np.abs(leads)
    if sizes.max() > MOST_STEPS * step:
        step = math.ceil(sizes.max() / MOST_STEPS)
    return np.sign(leads) * np.maximum((sizes + step // 2) // step, 1), step


def deals_to_tell(leads: Int64s, largest: float = math.inf) -> Estimate:
    """Estimates the fewest deals over which the hero leads 3 times in 4. That is infinite if it does not lead.

    `leads` has a column for each deal, and `largest` bounds their size. The interval is Rubin's Bayesian bootstrap,
    except that one more deal stands for all that the sample missed: the worst possible for the upper end, and the best
    for the lower. Its weights are evenly spaced quantiles of Beta(1, deals).
    """
    deals = leads.shape[1]
    steps, step = _in_steps(leads)
    reach = max(int(np.abs(steps).max()), 1)
    if math.isinf(largest):
        largest = GUESSED_REACH * max(float(np.abs(leads).max()), 1.0)
    extreme = largest / step
    totals, places = Leads(reach), (steps + reach).ravel()

    def chances(weights: Floats) -> Floats:
        found = np.bincount(places, np.tile(weights, len(leads)), minlength=2 * reach + 1)
        return found / found.sum()

    random, at_best, at_worst = np.random.default_rng(0), [], []
    for place in range(RESAMPLES):
        unseen = 1 - ((place + 0.5) / RESAMPLES) ** (1 / deals)
        ordinary = chances(random.standard_exponential(size=(deals,)))
        at_best.append(totals.deals_needed(ordinary, Unseen(unseen, extreme)))
        at_worst.append(totals.deals_needed(ordinary, Unseen(unseen, -extreme)))
    value = totals.deals_needed(chances(np.ones(deals)), Unseen(0, 0))
    return Estimate(value, min(sorted(at_best)[TAIL - 1], value), max(sorted(at_worst)[-TAIL], value))


def _telling_figure(study: Study) -> Figure:
    (main, second), points, counts = study.bots, [], {}
    for hero, field in dict.fromkeys([(main, "random"), (second, "random"), (main, second)]):
        name = f"{label(hero)} against {label(field)}"
        for part in study.parts:
            played = duel(study, part.setup, hero, field)
            _, largest = difference_limits(part.setup)
            points.append(Point(name, deals_to_tell(played.leads, largest), part.name))
            counts[f"{hero} against {field}"] = played.gain.count
    outscore = f"for {label(main)} to outscore a random {competitor(study.setup)} 3 times in 4"
    title = f"No number of deals is shown to be enough {outscore}"
    if bounded := [point for point in points[: len(study.parts)] if math.isfinite(point.estimate.high)]:
        soonest = min(bounded, key=lambda point: point.estimate.mean)
        deals = text.games(int(soonest.estimate.mean), "deal")
        title = f"It takes about {deals}{wording.in_part(soonest.series)} {outscore}"
    return Figure(
        key="deals-to-tell",
        chart=Chart(title, "deals", points, logarithmic=True),
        reading="The fewest deals after which the first bot's total beats that of the opponent on its left 3 times "
        "in 4. A line that runs off the chart has no upper end, and a bot that does not lead has no dot.",
        counts=counts,
        line_up=f"the first bot as one {competitor(study.setup)}, and its opponent's bot in all other seats",
    )


def _heroes(study: Study, setup: Setup, field: str) -> list[str]:
    """Lists the bots of a ladder. Among competent players, only the strongest searches have anything to show."""
    searches = [f"mc:{budget}" for budget in study.preset.budgets if not setup.in_match or budget in MATCH_BUDGETS]
    heroes = [*(searches if field == "random" else searches[-1:]), study.bots.second, study.bots.main]
    heroes.sort(key=lambda hero: int(hero[3:]) if hero.startswith("mc:") and hero[3:].isdigit() else math.inf)
    counts = study.preset.matches if setup.in_match else study.preset.deals
    if counts.expert and field != "random":
        heroes.append("expert")
    return [hero for hero in dict.fromkeys(heroes) if hero != field or hero == "random" == study.bots.main]


def _ladder(study: Study, unit: Unit, field: str) -> list[Gain]:
    """Measures what each bot gains in place of one of the field. The subject of a gain is that bot."""
    parts = study.parts_of(unit)
    rungs = product(_heroes(study, parts[0].setup, field), parts)
    return judge(study, {(hero, part): duel(study, part.setup, hero, field).gain for hero, part in rungs})


def _among(field: str, gain: Gain) -> str:
    hero = f"one {label(gain.subject)} {competitor(gain.part.setup)}"
    return f"Among {label(field)} players, {hero} {wording.gains(gain)}"


def _ladder_figure(field: str, ladder: list[Gain]) -> Figure:
    best = foremost(ladder)
    setup = best.part.setup
    title = (
        _among(field, best) if best.estimate.low > 0 else f"Among {label(field)} players, no other bot is shown to gain"
    )
    return Figure(
        key=f"ladder-{setup.unit}-{field}",
        chart=wording.gain_chart(title, setup, "the bot", ((label(one.subject), one.part.name, one) for one in ladder)),
        reading=f"What each bot gains in place of one {label(field)} {competitor(setup)}, on the same cards. "
        "The more the bots differ, the more room there is for skill.",
        counts={gain.subject: gain.count for gain in ladder},
        unit=setup.unit,
        line_up=f"each bot as one {competitor(setup)}, among {label(field)} players",
    )


def _finding(study: Study, ladder: list[Gain]) -> ReportFinding:
    """Answers the section's question.

    Random play cannot beat itself, so with it as the main bot the finding is about the second.
    """
    of_main, of_second = ([gain for gain in ladder if gain.subject == bot] for bot in study.bots)
    ours = foremost(of_main)
    theirs = of_second[of_main.index(ours)]
    quoted = foremost(of_second) if study.bots.main == "random" else ours
    return ReportFinding(
        wording.ANSWERS[quoted.sign],
        _among("random", quoted),
        wording.gain_check(study.bots, ours, theirs),
        wording.gain_evidence("gain over random play", ours, theirs),
    )


def skill_section(study: Study) -> Section:
    ladders = []
    for unit in study.units:
        fields = ("random", study.bots.main) if unit == "deal" else ("random",)
        ladders += [(field, _ladder(study, unit, field)) for field in dict.fromkeys(fields)]
    figures = [_ladder_figure(field, ladder) for field, ladder in ladders]
    return Section("Does skill pay?", _finding(study, ladders[0][1]), [*figures, _telling_figure(study)])
