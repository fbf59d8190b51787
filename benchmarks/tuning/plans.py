"""For each game: rough first guesses at its weights, and the stages that tune them."""

from typing import NamedTuple

from tuning.search import Stage, Table

from simcards.rulebook import bugami_bots as bugami
from simcards.rulebook import collusion_bots as collusion
from simcards.rulebook import gooseberry_bots as gooseberry
from simcards.rulebook import hearts_bots as hearts
from simcards.rulebook import mismatch_bots as mismatch
from simcards.rulebook import nogas_bots as nogas
from simcards.rulebook.tactics import Style

FIELDS = ("random", "heuristic", "heuristic")  # among competent players the results are about twice as noisy
DIVISOR, SIXTEENTHS = (1, 1000), (0, 16)
# The weights that make sense only within limits, by name. The three numbers of `bug_cost` are named 0, 1 and 2.
LIMITS = {
    "daring": SIXTEENTHS,
    "void_halvings": (0, 16),
    **dict.fromkeys(("0", "1", "2"), DIVISOR),
}
STYLE = Style(
    daring=4, fear_of_discards=12, fear_in_suit=32, riddance=4, dumping=16, shortness=3, keep_exits=4, flushing=6
)
DUCKING = STYLE._replace(fear_of_discards=8, fear_in_suit=8, riddance=12, dumping=8, shortness=8)  # any trick costs
FUN = nogas.Fun(nogas.Naming(32, 8, 16, -4, -4), nogas.Shedding(160, 8, -16, 32, 64, -16, 4, -16, -256))


class Plan(NamedTuple):
    guess: tuple
    stages: list[Stage]


def among_both(rules="", players=None, unit="deal"):
    return tuple(Table(field, rules, players, unit) for field in FIELDS)


def mostly_random(rules=""):
    """For weights that would otherwise buy strength among competent players with strength among weak ones."""
    return tuple(Table(field, rules) for field in ("random",) * 4 + ("heuristic",))


def bugami_plan():
    harmless_and_bearable = (8, 32), (16, 80), (24, 80), (32, 64), (40, 48)
    guess = bugami.Weights(
        bugami.SuitRisk(high=24, middle=6, any_card=-6, guard=-6),
        tuple(bugami.MisereRisk(-16, *limits, for_each_joker=6) for limits in harmless_and_bearable),
        bugami.Taking(trick_worth=(16, 4, 4), bug_cost=(8, 4, 2), first_trick_worth=12),
        STYLE._replace(fear_of_discards=8, fear_in_suit=48, shortness=1),
        DUCKING,
    )
    counts = bugami.Bugami.player_counts
    bids = [
        Stage(
            f"misere.{place}",
            among_both("", players) * 2 + among_both("jokers=3", players),
            135,
            800,
            nudge=0.15,
            drift=3,
        )
        for place, players in enumerate(counts)
    ]
    mostly_four = sum((among_both("", 4) + among_both("", players) for players in counts), ())
    return Plan(guess, [*bids, Stage("suit taking style misere_style", mostly_four, 750, 2500)])


def collusion_plan():
    guess = collusion.Keeping(middling=4, high=12, short=20, daring=2)
    weights, balanced = " ".join(guess._fields), tuple(map(Table, (*FIELDS, "random", "heuristic")))
    return Plan(guess, [Stage(weights, mostly_random(), 240, 4000), Stage(weights, balanced, 200, 4000, drift=1)])


def gooseberry_plan():
    guess = gooseberry.Weights(emptying=128, emptying_with_joker=64, parting_with_a_middle_card=4, void_halvings=8)
    return Plan(guess, [Stage(" ".join(guess._fields), mostly_random(), 270, 5000)])


def hearts_plan():
    guess = hearts.Weights(STYLE._replace(daring=6, dumping=24), moon_alarm=16, moon_breaking=16)
    return Plan(guess, [Stage("style moon_alarm moon_breaking", among_both(), 600, 4000)])


def mismatch_plan():
    guess = mismatch.Weights(mismatch.Parting(40, 24, -1, 1024, -128), mismatch.Matching(12, 16, 12, (24, 80, 48)))
    return Plan(guess, [Stage("parting matching", mostly_random(), 600, 2500)])


def nogas_plan():
    ducking = nogas.Suiting(base=0, high=-8, low=4, special=-8, guard=4)
    shedding = nogas.Suiting(base=0, high=2, low=-2, special=-8, guard=8)
    waiting = nogas.Fun(nogas.Naming(-32, -8, -16, 4, 4), nogas.Shedding(-128, -8, 16, -32, -64, 16, -4, 16, 256))
    styles = (
        STYLE._replace(fear_of_discards=16, keep_exits=6, flushing=12),
        STYLE._replace(daring=2, fear_in_suit=24, shortness=6, flushing=24),
        STYLE._replace(riddance=8, dumping=0, keep_exits=8, flushing=0),
        DUCKING,
    )
    guess = nogas.Weights((*[ducking] * 4, shedding), styles, racing=FUN, waiting=waiting)

    def mostly_four(rules, unit="deal"):
        return among_both(rules, 4, unit) * 3 + among_both(rules, 3, unit)

    *trick_contracts, _ = nogas.CONTRACT.words
    stages = [
        *(Stage(f"styles.{n}", mostly_four(f"contract={word}"), 480, 2500) for n, word in enumerate(trick_contracts)),
        Stage("racing", mostly_four("contract=fun"), 600, 3000),
        Stage("waiting", mostly_four("contract=fun first=20 second=100"), 360, 1500, nudge=0.5, drift=3),
        Stage("styles.1", mostly_random("contract=queens"), 150, 2500, drift=0.75),
        Stage("suiting", mostly_four("", "match"), 360, 192, drift=1),
    ]
    return Plan(guess, stages)


PLANS = {
    "bugami": bugami_plan(),
    "collusion": collusion_plan(),
    "gooseberry": gooseberry_plan(),
    "hearts": hearts_plan(),
    "mismatch": mismatch_plan(),
    "nogas": nogas_plan(),
}
