"""Does skill pay, how much is luck, and do choices matter?"""

import math
from collections.abc import Iterator

from simcards.experiments.report import measuring
from simcards.experiments.report.study import PROBE, Study, fraction
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.contests import gain_unit, gain_words
from simcards.present.report.figures import Figure, Section
from simcards.run.setup import Setup
from simcards.stats.estimates import ALPHA, Estimate, Moments, materiality


def _where(part: str) -> str:
    return f" in {part.capitalize()}" if part else ""


def _any_part(study: Study) -> Setup:
    return next(iter(study.parts.values()))


def _counts(study: Study, setup: Setup, heroes: list[str], field: str) -> str:
    by_count: dict[int, list[str]] = {}
    for hero in heroes:
        by_count.setdefault(len(study.numbers(setup, hero, field)), []).append(hero)
    return "; ".join(f"{text.games(count, setup.unit)} for {', '.join(names)}" for count, names in by_count.items())


def _threshold(study: Study, setup: Setup) -> float:
    return study.balance(setup, "random").threshold("win" if setup.in_match else "score")


def _judged(study: Study, cases: list[tuple[str, str, Setup, Moments]]) -> tuple[tuple[Point, ...], Point | None]:
    """Points with their verdicts, and the one that is surest to be a large gain, if any is a material one."""
    wide = [moments.estimate(ALPHA / len(cases)) for *_, moments in cases]
    points = tuple(
        Point(label, moments.estimate(), series, materiality(estimate, _threshold(study, setup)))
        for (label, series, setup, moments), estimate in zip(cases, wide, strict=True)
    )
    gains = [
        (estimate.low, point)
        for estimate, point in zip(wide, points, strict=True)
        if point.verdict == "material" and estimate.low > 0
    ]
    return points, max(gains, key=lambda gain: gain[0])[1] if gains else None


def _ladder(study: Study, parts: dict[str, Setup], field: str) -> Figure:
    setup = next(iter(parts.values()))
    heroes = [hero for hero in study.ladder(setup) if hero != field]
    points, best = _judged(
        study, [(hero, name, part, study.rung(part, hero, field)[0]) for hero in heroes for name, part in parts.items()]
    )
    title = f"No bot shows a material gain over {field} players in {setup.units}"
    if best:
        title = (
            f"Skill pays against {field} players: {best.label} gains "
            f"{gain_words(best.estimate, setup)}{_where(best.series)}"
        )
    elif (surest := max(points, key=lambda point: point.estimate.low)).estimate.low > 0:
        title = (
            f"Against {field} players {surest.label} gains {gain_words(surest.estimate, setup)}"
            f"{_where(surest.series)}, too little or too uncertain to call material"
        )
    own = tuple(Point(field, Estimate(0, 0, 0), name) for name in parts)
    reading = (
        f"What each bot gains in place of one {field} player, in the same seat on the same cards. A ladder that keeps "
        "rising leaves room for skill."
    )
    chart = Chart(title, f"edge, in {gain_unit(setup)}", own + points, setup.in_match, 0)
    return Figure(
        f"ladder-{setup.unit}-{field}",
        chart,
        reading,
        f"one hero among {field} players",
        _counts(study, setup, heroes, field),
    )


def _telling(study: Study) -> Figure:
    setup = _any_part(study)
    pairs = [(study.sensible, "random"), (study.ladder(setup)[-1], "random"), (study.ladder(setup)[-1], study.sensible)]
    points = tuple(
        Point(f"{hero} against {field}", measuring.deals_to_tell(study.rung(part, hero, field)[1]), name)
        for hero, field in pairs
        for name, part in study.parts.items()
    )
    first = min(points[: len(study.parts)], key=lambda point: point.estimate.high)
    title = f"No number of deals is shown to be enough for {study.sensible} to outscore a random player 3 times in 4"
    if math.isfinite(first.estimate.high):
        title = (
            f"Over {text.games(int(first.estimate.mean), 'deal')}{_where(first.series)}, {study.sensible} outscores a "
            "random player 3 times in 4"
        )
    reading = (
        "The fewest deals after which the first bot's total beats that of the opponent on its left 3 times in 4. A "
        "line that runs off the chart has no upper end."
    )
    count = _counts(study, setup, [hero for hero, _ in pairs[:2]], "random")
    return Figure(
        "deals-to-tell",
        Chart(title, "deals", points, logarithmic=True),
        reading,
        "one hero, and its opponent's bot in all other seats",
        count,
    )


def skill(study: Study) -> Section:
    figures = [_ladder(study, study.parts, field) for field in ("random", study.sensible)]
    if study.match:
        figures.insert(0 if study.game.judged_by == "match" else 2, _ladder(study, {"": study.match}, "random"))
    figures.append(_telling(study))
    return Section("Does skill pay?", f"{figures[0].chart.title}. {figures[-1].chart.title}.", figures)


def luck(study: Study) -> Section:
    setup, shares = _any_part(study), {name: study.variance(part) for name, part in study.parts.items()}
    points = tuple(
        Point(source, found[source], name) for source in measuring.COMPONENTS for name, found in shares.items()
    )
    name, found = list(shares.items())[-1]
    title = (
        f"The deal accounts for {text.quoted(found['the deal'], True)} of the variance in a score{_where(name)}, and "
        f"the choice of bot for {text.quoted(found['the bot'], True)}"
    )
    reading = (
        "Seat 0 plays each deal twice with each bot. Deal × bot is what some hands offer only to some bots; the rest "
        "is the luck of the play."
    )
    count = text.games(len(study.replicated_numbers(setup)), "deal")
    variance = Figure(
        "variance",
        Chart(title, "% of the variance of a score", points, True, 0),
        reading,
        f"{', '.join(study.replicated_bots)} among random players",
        count,
    )

    label = f"peek:{PROBE} (cheats)"
    points, best = _judged(
        study, [(name or label, "", part, study.peeking(part)) for name, part in study.parts.items()]
    )
    title = "Seeing the hidden cards shows no material gain for this search"
    if best:
        title = (
            "Seeing the hidden cards is worth "
            f"{gain_words(best.estimate, setup)}{_where(best.label if len(points) > 1 else '')} to this search"
        )
    reading = (
        "What a search gains when it cheats by looking at the true cards. Its playouts are random, so a cleverer "
        "cheat could gain more."
    )
    chart = Chart(title, f"edge of {label} over mc:{PROBE}, in points a deal", points, reference=0)
    peek = Figure(
        "peek",
        chart,
        reading,
        f"{label} in place of mc:{PROBE}, among random players",
        text.games(study.peeking(setup).count, "deal"),
    )
    return Section("Luck or skill?", f"{variance.chart.title}.", [variance, peek])


def _profiles(study: Study) -> Iterator[Figure]:
    forced = {name: study.forced(part) for name, part in study.parts.items()}
    name = list(forced)[-1]
    legal_points, forced_points = [], []
    for series, part in study.parts.items():
        for move, column in enumerate(study.choices(part).T, 1):
            if 20 * len(reached := column[column > 0]) > len(column):
                legal_points.append(Point(str(move), Moments.of(reached).estimate(), series))
                forced_points.append(Point(str(move), Moments.of(1 * (reached == 1)).estimate(), series))
    table = study.choices(study.parts[name])
    mean = text.quoted(fraction(table.sum(axis=1), (table > 0).sum(axis=1)))
    about = f"{study.sensible} in every seat", text.games(len(table), "deal")
    chart = Chart(
        f"A player has {mean} legal moves on average{_where(name)}",
        "legal moves",
        tuple(legal_points),
        along="move of the deal",
    )
    yield Figure(
        "legal-moves",
        chart,
        "The mean number of legal moves at each move that at least one deal in twenty reaches.",
        *about,
    )
    chart = Chart(
        f"Forced moves are {text.quoted(forced[name], True)} of all{_where(name)}",
        "% forced",
        tuple(forced_points),
        True,
        along="move of the deal",
    )
    yield Figure("forced-moves", chart, "How often only one move is legal.", *about)


def _best_move(study: Study) -> Figure:
    setup = _any_part(study)
    points, best = _judged(
        study, [(name or "one choice", "", part, study.best_move(part)) for name, part in study.parts.items()]
    )
    top = best or max(points, key=lambda point: point.estimate.low)
    title = "The best move shows no clear gain over an average one"
    if top.estimate.low > 0:
        title = (
            f"At one choice{_where(top.label if len(points) > 1 else '')}, the best move gains "
            f"{text.quoted(top.estimate)} points over an average one"
        )
    reading = (
        "The move is chosen on one sample of random playouts and measured on a fresh one, so noise cannot pose as a "
        "gain."
    )
    count = f"one real choice from each of {text.games(len(study.numbers(setup, 'mc')), 'deal')}"
    return Figure(
        "best-move",
        Chart(title, "points gained", points, reference=0),
        reading,
        f"positions from {study.sensible} play, valued by mc:{4 * PROBE}",
        count,
    )


def _careless(study: Study, parts: dict[str, Setup]) -> Figure:
    setup, bot = next(iter(parts.values())), study.sensible
    kinds = [kind.name for kind in study.game.decisions if not kind.chance]
    cases = [
        (kind, name, part, study.rung(part, bot, bot, f"{bot}+{kind}=random")[0])
        for kind in kinds
        for name, part in parts.items()
    ]
    points, best = _judged(study, [case for case in cases if case[3].squares or not case[1] or case[0] == "play"])
    title = f"No kind of decision shows a material cost in {setup.units} when it is made at random"
    if best:
        title = (
            f"Making every “{best.label}” decision at random costs "
            f"{gain_words(best.estimate, setup)}{_where(best.series)}"
        )
    reading = f"What one {bot} player loses by making one kind of decision at random."
    chart = Chart(title, f"edge lost, in {gain_unit(setup)}", points, setup.in_match, 0)
    return Figure(
        f"decisions-{setup.unit}",
        chart,
        reading,
        f"{bot} in every other seat",
        text.games(cases[0][3].count, setup.unit),
    )


def choices(study: Study) -> Section:
    costs = [_careless(study, study.parts)]
    if study.match and study.game.judged_by == "match":
        costs.insert(0, _careless(study, {"": study.match}))
    legal, forced = _profiles(study)
    return Section(
        "Do choices matter?",
        f"{costs[0].chart.title}. {forced.chart.title}.",
        [*costs, _best_move(study), legal, forced],
    )
