"""A verdict as a sentence that a player understands, and that says no more than the numbers do."""

import math

from simcards.experiments.claims.quantities import Expression, Gain
from simcards.experiments.claims.trial import FEWEST_ROWS, REFUTED, SUPPORTED, Finding
from simcards.formats.claims import Test
from simcards.present import text
from simcards.present.contests import line_up
from simcards.run.specs import label


def unit_of(test: Test) -> str:
    if test.kind == "always":
        return "share of games that break it"
    if test.in_deviations:
        return "standard deviations"
    return "" if test.kind == "mean" else "in match win share" if test.setup.in_match else "points a deal"


def _players(test: Test) -> str:
    bots = test.setup.bots
    return f"{label(bots[0])} players" if len(set(bots)) == 1 else "seats played by " + ", ".join(map(label, bots))


def _setting(test: Test) -> str:
    setup = test.setup
    details = ", ".join(filter(None, (f"{setup.players} players", text.settings(setup.changed_rules))))
    return f"{setup.title} ({details})"


def _one_in(rate: float) -> str:
    """Rounded to two digits, towards the weaker statement."""
    games = int(1 / rate)
    return f"1 in {games - games % 10 ** max(len(str(games)) - 2, 0):,}"


def _every_game(test: Test, found: Finding) -> str:
    side, unit = test.sides[0], test.setup.unit
    assert isinstance(side, Expression)
    rule, scope = test.what or f"`{side.text}`", f"{_setting(test)} with {_players(test)}"
    where = f" where `{test.where}`" if test.where else ""
    if found.verdict == REFUTED:
        rate = f"{text.quoted(found.estimate, percent=True)} of {found.rows:,} fresh ones{where}"
        return f"in {scope}, {unit} {found.counterexample} is an exception to the rule that {rule}. So are {rate}."
    seen = f"{text.games(found.rows, unit)}{where} of {scope}"
    return (
        f"{rule}, in all {seen}. Exceptions, if any, are rarer than {_one_in(found.bounds.high)} in such play; this "
        "is no proof."
    )


def _effect(test: Test, found: Finding) -> str:
    side, size = (
        test.sides[0],
        f"{text.quoted(found.estimate, signed=test.kind == 'hero' or bool(test.versus))} {unit_of(test)}".rstrip(),
    )
    where = f" where `{test.where}`" if test.where else ""
    if isinstance(side, Gain):
        what = {"edge": "the gain of", "lead": "the lead of", "harm": "what each other player loses by"}[side.measure]
        subject = f"in {_setting(test)}{where}, {test.what or what} {line_up(side.contest)}"
    else:
        assert isinstance(side, Expression)
        subject = f"in {_setting(test)} with {_players(test)}{where}, {test.what or f'the mean of `{side.text}`'}"
    subject += ", in size" * test.absolute
    return f"{subject}, less the same with {test.versus}, is {size}" if test.versus else f"{subject} is {size}"


def _claimed(test: Test) -> str:
    if math.isfinite(test.low) and math.isfinite(test.high):
        return f"between {test.low:g} and {test.high:g}"
    return f"above {test.low:g}" if math.isfinite(test.low) else f"below {test.high:g}"


def _average(test: Test, found: Finding) -> str:
    effect, played = _effect(test, found), text.games(found.count, test.setup.unit)
    basis = f"Judged on {played}" + (
        f"; the estimate is from {found.sample:,} fresh ones." if found.sequential else "."
    )
    if test.no_edge and found.hero_is_worse:
        return (
            f"{effect}. The hero plays worse than the bot it replaces, so this shows nothing about whether an edge "
            f"exists. {basis}"
        )
    if found.verdict == SUPPORTED and test.no_edge:
        return (
            f"these bots could not find an edge of {test.high:g}, which is no proof that none exists: {effect}. {basis}"
        )
    if found.verdict == SUPPORTED:
        return f"{effect}, which is {_claimed(test)}, as claimed. {basis}"
    if found.verdict == REFUTED:
        worse = " The hero plays worse, which says nothing of what better bots could do." * (
            found.hero_is_worse and test.low >= 0
        )
        return f"{effect}, where the claim needs it {_claimed(test)}.{worse} {basis}"
    if not found.sequential and found.rows < FEWEST_ROWS:
        return f"{effect}, but that is from {found.rows} rows, and without a `range` a verdict needs {FEWEST_ROWS}."
    bounds = text.mean_and_range(found.bounds)[1]
    return (
        f"{effect}. The budget of {played} leaves it anywhere from {bounds}, so it may or may not be {_claimed(test)}."
    )


def sentence(test: Test, found: Finding, opinion: bool) -> str:
    if found.nulls and found.counterexample is None:
        body = (
            f"the expression gave no value (null, or a division by zero) in {found.nulls:,} games, which is never "
            "support."
        )
    elif not found.rows and found.counterexample is None:
        body = f"none of {text.games(found.count, test.setup.unit)} met `{test.where}`, so there is nothing to judge."
    else:
        body = _every_game(test, found) if test.kind == "always" else _average(test, found)
    return (
        f"{'Aside, ' + found.verdict if test.aside else found.verdict.capitalize()}{' by this measure' * opinion}: "
        f"{body}"
    )
