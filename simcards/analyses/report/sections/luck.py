"""Luck or skill?"""

import math

from simcards.analyses.report.gains import foremost
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.presets import PEEKING_PROBE, PROBE
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Figure, Finding, Section
from simcards.analyses.report.variance import Source
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate

SOURCE_NAMES: dict[Source, str] = {"deal": "the deal", "bot": "the bot", "both": "deal × bot", "rest": "the rest"}
# Each answer is for a share of the variance up to its key.
ANSWERS = {0.15: "The cards decide little.", 0.4: "The cards decide a fair part.", 1.0: "The cards decide much."}
TOO_VAGUE = 0.3  # an interval that is wider bears no answer
ILL_MATCHED = 1 / 3  # bots whose difference explains more of the variance are no table of equals


def _deal_shares(report: GameReport) -> dict[str, Estimate]:
    """For the parts in which the score varied."""
    shares = {part: variance.shares["deal"] for part, variance in report.luck.variances.items()}
    return {part: share for part, share in shares.items() if not math.isnan(share.mean)}


def _variance_title(report: GameReport) -> str:
    shares = _deal_shares(report)
    if not shares:
        return "Each seat scored the same in every deal, so there is no variance to account for"
    explained = phrases.over_parts(shares, percent=True)
    return f"Of the ups and downs in a player's score from deal to deal, the cards dealt explain {explained}"


def _finding(report: GameReport) -> Finding:
    shares, detail = _deal_shares(report).values(), f"{_variance_title(report)}."
    if not shares:
        return Finding("Neither.", detail)
    answers = {next(answer for most, answer in ANSWERS.items() if share.mean <= most) for share in shares}
    answer = answers.pop() if len(answers) == 1 else f"It depends on the {report.setup.definition.game.split_by}."
    if any(share.high - share.low > TOO_VAGUE for share in shares):
        answer = "Not known."
    basis = "it is what recurs when each of them plays the same cards"
    variances = report.luck.variances.values()
    if any(variance.shares["bot"].mean > ILL_MATCHED for variance in variances):
        answer = "Not known."
        basis = "they differ so much in strength that the cards would count for more among equals"
    sample = text.games(min(variance.count for variance in variances), "deal")
    return phrases.finding(answer, detail, phrases.checked(report.bots, "joint", basis), sample)


def _variance_figure(report: GameReport) -> Figure:
    variances, points = report.luck.variances, []
    for source, name in SOURCE_NAMES.items():
        points += [Point(name, variance.shares[source], part) for part, variance in variances.items()]
    main, second = map(label, report.bots)
    return Figure(
        key="variance",
        chart=Chart(_variance_title(report), "% of the variance of a score", tuple(points), percent=True, reference=0),
        reading="The deal is what the cards bring whoever plays them. The bot is the difference in strength between "
        "the two, and deal × bot is what some cards offer to only one of them. The rest is how the play happens to go.",
        bots=f"{main} or {second} for a {phrases.competitor(report.setup)}, and either for its rivals",
        count=text.games(min(variance.count for variance in variances.values()), "deal"),
        constant=not _deal_shares(report),
    )


def _peeking_figure(report: GameReport) -> Figure:
    gains, cheat = report.luck.peeking, label(PEEKING_PROBE)
    best = foremost(gains)
    title = (
        f"A search that sees the hidden cards {phrases.gains(best.estimate, 'deal', report.setup)}"
        f"{phrases.in_part(best.part)}{phrases.caveat(best, 'deal')}{phrases.other_parts(best, gains)}"
    )
    points = tuple(Point(gain.part or cheat, gain.estimate, verdict=gain.verdict) for gain in gains)
    return Figure(
        key="peek",
        chart=Chart(title, phrases.gain_axis(report.setup, "deal", "the cheat"), points, reference=0),
        reading="Against the same search without that sight. A cleverer cheat could gain more.",
        bots=f"{cheat} in place of {PROBE}, among random players",
        count=text.games(best.count, "deal"),
        constant=len(points) == 1,
    )


def luck_section(report: GameReport) -> Section:
    return Section("Luck or skill?", _finding(report), [_variance_figure(report), _peeking_figure(report)])
