"""Gaps, spreads and their verdicts, on samples whose truth is known."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import TOYS

from simcards.analyses.balance.balance import SCORE, WIN, SeatMoments, Shift, balances
from simcards.analyses.balance.spread import Scores, score_blocks, spread, spread_change
from simcards.analyses.compare.comparison import Compared, Plan, extremes_of, run_comparison
from simcards.analyses.report.agreement import Bots
from simcards.analyses.report.fairness import Evenness, SeatResult, Seats, measure_fairness
from simcards.analyses.report.presets import QUICK
from simcards.analyses.report.study import Study
from simcards.analyses.simulate.precision import Size
from simcards.catalog.registry import read_plugins
from simcards.catalog.setup import make_setup
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, UNLIMITED, Estimate, materiality

ODDITIES = Path(TOYS).with_name("oddities.py")


def lottery(**rules):
    return make_setup("lottery", rules=rules, plugins=read_plugins(ODDITIES))


def scores(values):
    return Scores(score_blocks(values, 0), width=100)


def test_materiality():
    assert materiality(Estimate(3, 2, 4), 1) == materiality(Estimate(-3, -4, -2), 1) == "material"
    assert materiality(Estimate(0.5, 0.4, 0.6), 1) == "negligible"
    assert materiality(Estimate(1, 0.5, 1.5), 1) == materiality(Estimate(0, -2, 2), 1) == "not resolved"


@pytest.mark.parametrize("chance", [0.01, 0.5])
@pytest.mark.parametrize("games", [2, 20, 1500])
def test_a_spread_and_its_change_cover(chance, games):
    """A seat scores 100 with some chance, and a rule adds another chance of 1%."""
    random, misses, trials = np.random.default_rng(games), np.zeros(2), 40
    before, after = (100 * math.sqrt(share * (1 - share)) for share in (chance, chance + 0.01))
    for _ in range(trials):
        luck = random.random((2, games))
        first, other = scores(100 * (luck < chance)), scores(100 * (luck < chance + 0.01))
        found, change = spread(first), spread_change(first, other)
        assert 0 <= found.low <= found.high <= max(50, found.mean)
        misses += not found.low <= before <= found.high, not change.low <= after - before <= change.high
    assert misses.max() <= ALPHA * trials


def test_a_large_sample_pins_a_spread_and_its_change():
    values = np.random.default_rng(0).integers(0, 91, (4, 50_000))
    found, change = spread(scores(values)), spread_change(scores(values), scores(values + values // 10))
    assert found.low < math.sqrt((91**2 - 1) / 12) < found.high < found.low + 0.2
    assert change.high - change.low < 0.06  # it is paired


def test_a_range_that_the_sample_broke_is_not_trusted():
    sound, broken = balances([lottery(), lottery(owned=1)], range(2000), Schedule())
    assert (sound.limits(SCORE), broken.limits(SCORE)) == ((-100, 0), UNLIMITED)
    assert broken.spread.low < 100 * math.sqrt(51) / 52 < broken.spread.high
    assert broken.gap(SCORE).high > 1


def test_a_gap_allows_for_every_pair_of_seats():
    (balance,) = balances([make_setup("hearts")], range(5000), Schedule())
    gap, widest = balance.gap(WIN), max(balance.outcomes[WIN].pairs, key=lambda pair: abs(pair.mean))
    margin = (gap.high - abs(widest.mean)) / widest.stderr
    assert margin == pytest.approx(2.64, rel=0.03)  # a normal's 5% point among six


def test_noise_does_not_pass_for_a_gap():
    """Four even seats, whose means have a standard error of 1. The best less the worst would average 2.06."""
    random, sides = np.random.default_rng(0), ((0,), (1,), (2,), (3,))

    def gap(values):
        return SeatMoments.of(values, values, 1, sides, first=0).unflattered_gap(range(4))

    samples = 10 * random.choice([-1, 1], (200, 4, 100))
    assert abs(np.mean([gap(values) for values in samples])) < 0.35
    uneven = samples[0] + np.array([[0], [30], [15], [15]])
    assert gap(uneven) == pytest.approx(np.ptp(uneven.mean(axis=1)))


def test_a_gap_does_not_depend_on_the_chunks():
    whole, chunked = (balances([make_setup("hearts")], range(3, 80), Schedule(threads))[0] for threads in (1, 3))
    assert whole.outcomes == chunked.outcomes


def test_seat_verdicts_allow_for_every_look():
    study = Study(make_setup("hearts"), Schedule(), QUICK, bots=Bots("heuristic", "random"))
    fairness = measure_fairness(study)
    assert fairness.looks == sum(len(seats.results) for seats in fairness.seats) == 32
    changed_by_widening = 0
    for seats in fairness.seats:
        for result in seats.results:
            balance = study.balance(study.parts_of(seats.unit)[0].setup, result.bot)
            threshold = 0.01 if seats.outcome == WIN else 0.05 * balance.spread.mean
            assert result.verdict == materiality(
                balance.advantage(seats.outcome, result.side[0], ALPHA / 32), threshold
            )
            changed_by_widening += result.verdict != materiality(result.advantage, threshold)
    assert changed_by_widening


def test_the_ends_of_many_variants_must_lie_further_apart():
    def variants(*means):
        return [Compared(Estimate(mean, mean - 1, mean + 1), Estimate(0, -9, 9)) for mean in means]

    assert extremes_of(variants(0, 2.2)).clear
    assert not extremes_of(variants(0, 1.8)).clear
    found = extremes_of(variants(*[1] * 20, 2.2, 0))
    assert (found.least, found.most, found.clear) == (21, 20, False)


def test_the_most_uneven_seat_is_taken_from_sensible_play():
    preset = replace(QUICK, matches=QUICK.matches.capped(20))
    scores = measure_fairness(
        Study(make_setup("mismatch"), Schedule(), preset, bots=Bots("heuristic", "random"))
    ).seats[1]
    material = [result for result in scores.results if result.verdict == "material"]
    assert {result.bot for result in material} == {"random", "heuristic"}
    sensible = [result for result in material if result.bot == "heuristic"]
    assert scores.main.furthest == max(sensible, key=lambda result: abs(result.advantage.mean))
    assert (scores.twin.bot, scores.twin.side) == ("random", scores.main.furthest.side)


def test_verdicts_on_changes_allow_for_every_look():
    setups = [make_setup("mismatch", rules={"rank_pair": cost}) for cost in (10, 20)]
    plans = [Plan({}, setup) for setup in setups]
    changes = run_comparison(plans, Size(range(5000)), Schedule(), with_headlines=False).variants[1].seat_changes[WIN]
    shift = Shift(*balances(setups, range(5000), Schedule()))
    verdicts = [change.verdict for change in changes]
    assert verdicts == [materiality(shift.seat(WIN, seat, ALPHA / 8), 0.01) for seat in range(4)]
    assert verdicts != [materiality(change.estimate, 0.01) for change in changes]


@pytest.mark.parametrize(
    ("main", "second", "expected"),
    [
        (("even", 0.006), ("even", 0.008), "holds"),
        (("even", 0.006), ("nearly", 0.02), "unsure"),
        (("nearly", 0.015), ("uneven", 0.035), "differs"),
        (("nearly", 0.015), ("uneven", 0.013), "unsure"),  # which is within what the finding allows
        ((None, 0.1), ("even", 0.008), "unsure"),
    ],
)
def test_even_seats_hold_only_if_the_second_bot_bears_them_out(main, second, expected):
    def evenness(answer, size):
        advantage = Estimate(size, size, size)
        return Evenness(answer, SeatResult("", (0,), "", advantage, advantage, "", size, 0.01), size, ())

    assert Seats("deal", WIN, (), {}, evenness(*main), evenness(*second), twin=None).agreement == expected
