"""The report's own statistics, on samples and games whose truth is known."""

import math

import numpy as np
import pytest
from conftest import DICE, TOYS

from simcards.analyses.audit.options import count_options
from simcards.analyses.report import fairness
from simcards.analyses.report.choices import choices_section
from simcards.analyses.report.document import Finding, Reading, agreement_of
from simcards.analyses.report.draws import surprises, worth_of_draws
from simcards.analyses.report.excitement import FROM_BEHIND, LEAD_CHANGES, OPEN, excitement, lead_history
from simcards.analyses.report.experiments import leader
from simcards.analyses.report.luck import CHANCE, DRAWS, REST, SHUFFLE, luck, luck_section, variance_shares
from simcards.analyses.report.overview import forced_moves
from simcards.analyses.report.portrait import portrait_section, special_section
from simcards.analyses.report.skill import skill, skill_section
from simcards.analyses.report.study import QUICK, SMALL_SEARCH, Bots, Counts, Preset, Study, competent_bots, with_change
from simcards.analyses.report.wording import role
from simcards.analyses.report.yardstick import placing, yardstick
from simcards.catalog import registry
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup, title_of
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate

SMALL = Preset("small", Counts(600, 100, 20), Counts(600, 20, 4), searches=("mc:4",))


def study_of(game, *bots, preset=SMALL, plugins=None, **arguments):
    return Study(make_setup(game, plugins=read_plugins(plugins), **arguments), Schedule(), preset, bots=Bots(*bots))


def about(mean, margin):
    return Estimate(mean, mean - margin, mean + margin)


def holds(estimate, truth, width):
    return estimate.low <= truth <= estimate.high and estimate.width < width


def test_the_shares_of_variance_are_recovered():
    random, deals = np.random.default_rng(0), 10_000
    shuffle, draws, rest = (
        random.normal(0, share**0.5, (tables, deals, 2)) for share, tables in ((4, 1), (1, 2), (5, 2))
    )
    shares = variance_shares(shuffle + draws + rest, draws, width=100)
    for source, truth in {CHANCE: 0.5, SHUFFLE: 0.4, DRAWS: 0.1, REST: 0.5}.items():
        assert abs(shares[source].mean - truth) < shares[source].width < 0.04


@pytest.mark.parametrize("deals", [20, 80, 400])
def test_luck_allows_for_a_rare_deal(deals):
    """One deal in a hundred is worth 100, which is four fifths of the variance, and a small sample often has none."""
    random, misses = np.random.default_rng(deals), 0
    for _ in range(20):
        scores = 100 * (random.random((deals, 1)) < 0.01) + 10 * random.integers(2, size=(2, deals, 1))
        share = variance_shares(scores - scores.mean(axis=1, keepdims=True), np.zeros(scores.shape), 110)[CHANCE]
        misses += not 0 <= share.low <= 99 / (99 + 25) <= share.high <= 1
    assert misses <= 1


@pytest.mark.slow
def test_a_die_is_luck_and_the_choice_to_roll_is_not():
    """In the first game a seat scores what its die shows. In the second, it rolls only if it gives up 3 points."""

    def explained(game, **rules):
        setup = make_setup(game, plugins=read_plugins(DICE), rules=rules)
        scores = play(setup, range(1000), rows=True).rows[:2].T.astype(float)
        scores -= scores.mean(axis=0)
        return 1 - (scores - worth_of_draws(setup, surprises(setup, range(1000)), scores)).var() / scores.var()

    assert explained("under-the-cup") > 0.95
    assert -0.15 < explained("dare", prize=0) < 0.01


@pytest.mark.slow
def test_the_cards_that_are_drawn_count_as_luck():
    """The three cards that are dealt explain under a tenth of a score of Briscola."""
    study = study_of("briscola", "random", "random")
    assert 0.1 < luck(study, "random", DRAWS).mean < luck(study, "random").high < 0.6


def test_tables_have_their_own_random_bits():
    """A random player scores 4 with a chance of 1/4, and of 1/2 given a red card: 1 of a variance of 3."""
    study = study_of("planted", "random", "random", preset=QUICK, plugins=TOYS)
    assert holds(luck(study, "random"), 1 / 3, 0.05)


def test_skill_is_in_standard_deviations_of_the_aim():
    """`bold` gains 1, and the lead of one random player over another has a variance of about 6."""
    study = study_of("planted", "bold", "random", preset=QUICK, plugins=TOYS)
    assert holds(skill(study, "bold"), 1 / math.sqrt(6 + 2 / 51), 0.05)


@pytest.mark.parametrize(
    ("main", "second", "expected"),
    [
        (about(0.30, 0.01), about(0.45, 0.01), "differs"),
        (about(0.39, 0.01), about(0.41, 0.01), "holds"),
        (about(0.30, 0.01), about(0.35, 0.10), "unsure"),
        (about(0.01, 0.01), about(0.03, 0.01), "holds"),
    ],
)
def test_bots_agree_by_their_figures(main, second, expected):
    assert agreement_of(main, second, least=0.05) == expected


def test_an_answer_depends_on_the_bot_only_if_another_gives_another():
    readings = {"a": Reading("No.", about(0.2, 0.01)), "b": Reading("No.", about(0.1, 0.01))}
    assert str(Finding.tried(readings, "So", 0.01)) == "No. So; b differs."
    readings["c"] = Reading("Yes.", about(0, 0.01))
    assert Finding.tried(readings, "So", 0.01).answer == "It depends on the bot."


def test_a_game_is_placed_between_those_that_surely_differ():
    others = {name: about(mean, 0.01) for name, mean in zip("ABCD", (0.1, 0.2, 0.3, 0.4), strict=True)}
    assert placing(about(0.29, 0.03), others, "More") == "More than in B, less than in D."
    assert placing(about(0.01, 0.01), others, "More luck") == "Less luck than in all 4 games on the scale."
    assert placing(about(0.25, 0.25), others, "More") == "Not known."


def test_the_yardstick_has_every_other_built_in_game():
    titles = {title_of(definition.game) for definition in registry.definitions(()).values()}
    assert set(yardstick(study_of("bugami", "random", "random"), "luck")) == titles - {"Bugami"}


@pytest.mark.parametrize(
    ("advantage", "verdict", "answer"),
    [
        (about(0.002, 0.005), "negligible", "Yes."),
        (about(0.01, 0.01), "not resolved", "Yes, or nearly."),
        (about(0.01, 0.1), "not resolved", "Not known."),
        (about(-0.03, 0.01), "material", "Not quite."),
        (about(0.1, 0.01), "material", "No."),
    ],
)
def test_the_answers_on_fairness(advantage, verdict, answer):
    even = fairness.SeatResult("", (0,), about(0.25, 0), about(0, 0.001), "negligible")
    assert fairness.answer([even, even._replace(advantage=advantage, verdict=verdict)]) == answer


@pytest.mark.slow
def test_even_seats_are_no_virtue_where_one_bid_has_swallowed_the_game():
    preset = Preset("deals", Counts(20_000, 0, 0), Counts(20, 0, 0), ())
    study = study_of("bugami", "heuristic", "heuristic", preset=preset, players=7)
    study.no_matches = "they are slow"
    assert "but bid:misere has swallowed the game" in fairness.fairness_section(study).finding.answer


@pytest.mark.parametrize(("unit", "dominant"), [("deal", ["contract:fun"]), ("match", [])])
def test_an_option_is_not_dominant_if_it_is_used_up(unit, dominant):
    setup = make_setup("nogas", bots="random+contract:fun", unit=unit)
    options = {one.move: one for one in count_options(setup, range(60), Schedule())}
    assert options["contract:fun"].share == 1
    assert [move for move, one in options.items() if one.is_dominant] == dominant


def test_an_option_that_is_open_again_is_dominant_in_matches_too():
    setup = make_setup("bugami", bots="random+bid:misere", unit="match")
    assert [one.move for one in count_options(setup, range(60), Schedule()) if one.is_dominant] == ["bid:misere"]


def test_a_level_match_is_open():
    assert lead_history([1, 0, 1, 0, 1]) == (5, 0)
    assert lead_history([1, 0, 2, 2]) == (3, 1)
    assert lead_history([1, 1, 1]) == (1, 0)


@pytest.mark.slow
def test_a_match_of_two_sides_is_won_from_behind():
    study = study_of("briscola", "random", "random")
    found = excitement(study, study.parts_of("match")[""], "random")
    assert FROM_BEHIND in found.shares
    assert 0.56 < found.shares[OPEN].mean < 0.7  # 5 in 8, if no deal were drawn and the seats were even
    assert found.means[LEAD_CHANGES].low > 0.2


def test_the_second_bot_came_by_its_play_in_another_way():
    hearts, euchre = make_setup("hearts"), make_setup("euchre")
    mains = ("learned", "expert", "heuristic", "heuristic+play=learned")
    assert [competent_bots(hearts, main).second for main in mains] == ["heuristic", "heuristic", "learned", "heuristic"]
    assert competent_bots(euchre, "learned").second == SMALL_SEARCH
    assert with_change("learned+bid=mc:4+mute", "bid=random") == "learned+mute+bid=random"


def test_seats_have_the_names_that_players_use():
    studies = [study_of(game, "random", "random") for game in ("mismatch", "nogas")]
    assert [leader(study) for study in studies] == [1, None]  # in Fun, whoever holds the named card starts
    assert [role(studies[0], (seat,)) for seat in range(3)] == [" (dealer)", " (leader)", ""]
    assert role(studies[0], (0, 2), "match") == " (first dealer)"


def test_only_the_last_card_of_mismatch_is_forced():
    study = study_of("mismatch", "random", "random")
    assert forced_moves(study, study.deals).mean == pytest.approx(1 / 13)


@pytest.mark.slow
def test_nogas_goes_by_contract_and_leads_with_matches():
    study = study_of("nogas", "heuristic", "random", preset=Preset("tiny", Counts(200, 0, 10), Counts(20, 0, 2), ()))
    sections = (
        fairness.fairness_section,
        skill_section,
        luck_section,
        choices_section,
        portrait_section,
        special_section,
    )
    found = {figure.key: figure.chart for section in sections for figure in section(study).figures}
    assert next(iter(found)) == "match-win"
    assert found["ladder-deal-random"].series == ["kings", "queens", "hearts", "tricks", "fun"]
    assert "contract:fun" in found["options"].labels
    assert ("scores-hearts" in found, "scores-fun" in found, "tricks-fun" in found) == (True, False, False)
    own = [chart.title.partition(" with ")[0] for key, chart in found.items() if key.startswith("facts")]
    assert ("Contracts" in own, "Dealer's score" in own) == (False, True)
