"""Does it stay exciting?"""

from collections.abc import Callable
from dataclasses import replace

from simcards.analyses.report.excitement import HALFWAY, Excitement, Matches, Tally
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Check, Figure, Finding, Section
from simcards.analyses.report.sections.headlines import WORDINGS
from simcards.analyses.report.sections.seats import SeatNames
from simcards.catalog.specs import LEARNED, label
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate

QUESTION = "Does it stay exciting?"
ANSWERS = {"mostly": "Mostly.", "half": "About half the time.", "seldom": "Often not.", None: "Not known."}


def _figure(key: str, chart: Chart, reading: str, matches: Matches) -> Figure:
    counts = phrases.counts_by_bot({bot: found.count for bot, found in matches.by_bot.items()}, "match")
    return Figure(key, chart, reading, phrases.in_every_seat(*matches.by_bot), counts)


def _open_at_halfway(found: Excitement) -> str:
    return text.rough(found.still_open[HALFWAY], percent=True)


def _check(report: GameReport, matches: Matches) -> Check:
    theirs = matches.by_bot[report.bots.second]
    return phrases.checked(report.bots, matches.agreement, f"it is {_open_at_halfway(theirs)}")


def _unfolding_figure(report: GameReport, matches: Matches) -> Figure:
    ours = matches.by_bot[report.bots.main]
    title = f"In {_open_at_halfway(ours)} of matches, the winner takes the lead for good only in the second half"
    points = []
    for bot, found in matches.by_bot.items():
        points += [Point(str(stage), share, label(bot)) for stage, share in found.still_open.items()]
    chart = Chart(title, "% of matches still open", tuple(points), percent=True, along="% of the match played")
    reading = "A match is open until its winner has taken the lead for good, which happens at the end of a deal."
    if LEARNED in matches.by_bot:
        reading += " In matches, learned is a policy that plays to win them, and may score less in a deal."
    figure = _figure("unfolding", chart, reading, matches)
    return replace(figure, check=_check(report, matches), constant=ours.length.constant == 1)


def _story_figure(report: GameReport, matches: Matches) -> Figure:
    story, setup = matches.story, report.setup
    names, points = SeatNames(setup.players, report.leader, "match"), []
    for side in setup.sides:
        totals = [totals[side[0]] for totals in story.totals]
        points += [Point(str(deal), Estimate(*[total] * 3), names.name(side)) for deal, total in enumerate(totals)]
    winners = text.listing([names.subject(side) for side in setup.sides if side[0] in story.winners])
    axis = f"a {phrases.competitor(setup)}'s total of {phrases.points(setup)}"
    return Figure(
        key="one-match",
        chart=Chart(f"One match of the usual length, won by {winners}", axis, tuple(points), along="deals played"),
        reading="The first match of the median length, whatever happened in it.",
        bots=phrases.in_every_seat(report.bots.main),
        count=f"match number {story.number:,}",
    )


def _tally_figure(key: str, matches: Matches, pick: Callable[[Excitement], Tally], title: str, along: str) -> Figure:
    tallies, points = [pick(found) for found in matches.by_bot.values()], []
    for bot, tally in zip(matches.by_bot, tallies, strict=True):
        points += [Point(str(value), share, label(bot)) for value, share in tally.shares.items()]
    chart = Chart(title, "% of matches", tuple(points), percent=True, along=along)
    constant = tallies[0].constant is not None and tallies[0].constant == tallies[1].constant
    return replace(_figure(key, chart, "", matches), constant=constant)


def _length_figure(ours: Excitement, matches: Matches) -> Figure:
    title = f"A match lasts {text.rough(ours.length.mean)} deals on average"
    if ours.length.constant:
        title = f"Every match that was played lasted {text.games(ours.length.constant, 'deal')}"
    figure = _tally_figure("match-deals", matches, lambda found: found.length, title, "deals in the match")
    return replace(figure, reading="How long matches are.")


def _lead_changes_figure(ours: Excitement, matches: Matches) -> Figure:
    title = f"The lead changes hands outright {text.rough(ours.lead_changes.mean)} times a match"
    if ours.lead_changes.constant == 0:
        title = "The lead never changed hands outright"
    figure = _tally_figure("match-lead_changes", matches, lambda found: found.lead_changes, title, "lead changes")
    return replace(figure, reading="A lead that is lost by way of a tie is not counted.")


def _suspense_figure(ours: Excitement, matches: Matches) -> Figure:
    title = f"The winner comes back from last place in {text.rough(ours.comebacks, percent=True)} of matches"
    if ours.won_last.mean:
        title += f", and wins by finishing last in {text.rough(ours.won_last, percent=True)}"
    rows: dict[str, Callable[[Excitement], Estimate]] = {
        WORDINGS["settled"].name: lambda found: found.settled,
        WORDINGS["comebacks"].name: lambda found: found.comebacks,
        "matches won by finishing last": lambda found: found.won_last,
        WORDINGS["shared_wins"].name: lambda found: found.shared_wins,
    }
    points = []
    for name, pick in rows.items():
        if any(pick(found).mean for found in matches.by_bot.values()):
            points += [Point(name, pick(found), label(bot)) for bot, found in matches.by_bot.items()]
    reading = "Last place counts from the second deal on. What never happened has no row."
    return _figure("suspense", Chart(title, "%", tuple(points), percent=True, reference=0), reading, matches)


def excitement_section(report: GameReport) -> Section:
    matches = report.excitement
    if matches is None:
        return Section(QUESTION, None, [])
    ours, unfolding = matches.by_bot[report.bots.main], _unfolding_figure(report, matches)
    finding = phrases.finding(
        ANSWERS[ours.suspense], f"{unfolding.chart.title}.", _check(report, matches), text.games(ours.count, "match")
    )
    if ours.length.constant == 1:
        finding = Finding("Not known.", "Every match was a single deal, and a lead is counted only between deals.")
    others = (figure(ours, matches) for figure in (_length_figure, _lead_changes_figure, _suspense_figure))
    return Section(QUESTION, finding, [unfolding, _story_figure(report, matches), *others])
