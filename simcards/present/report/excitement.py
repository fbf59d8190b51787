"""Does it stay exciting?"""

from simcards.experiments.report.excitement import Excitement, Tally
from simcards.experiments.report.game import GameReport
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Figure, Section, finding_of, in_every_seat
from simcards.present.report.headlines import WORDINGS

QUESTION = "Does it stay exciting?"


def _distribution(title: str, tally: Tally, along: str) -> Chart:
    points = tuple(Point(str(value), share) for value, share in tally.shares.items())
    return Chart(title, "% of matches", points, percent=True, along=along)


def _suspense_chart(found: Excitement) -> Chart:
    settled, comebacks = text.quoted(found.settled, percent=True), text.quoted(found.comebacks, percent=True)
    title = (
        f"The winner leads for good after {settled} of the deals, and comes from last place in {comebacks} of matches"
    )
    points = (
        Point(WORDINGS["settled"].name, found.settled),
        Point(WORDINGS["comebacks"].name, found.comebacks),
        Point(WORDINGS["shared_wins"].name, found.shared_wins),
    )
    return Chart(title, "%", points, percent=True, reference=0)


def excitement_section(report: GameReport) -> Section:
    found = report.excitement
    if found is None:
        return Section(QUESTION, "", [])
    bots, count = in_every_seat(report.sensible), text.games(found.count, "match")

    title = f"A match lasts {text.quoted(found.length.mean)} deals"
    if found.length.constant:
        title = f"Every match that was played lasted {text.games(found.length.constant, 'deal')}"
    chart = _distribution(title, found.length, along="deals in the match")
    length = Figure("match-deals", chart, "How long matches are.", bots, count)

    title = f"The lead changes hands outright {text.quoted(found.lead_changes.mean)} times a match"
    chart = _distribution(title, found.lead_changes, along="lead changes")
    reading = "The leader is whoever would win if the match ended there. A lead lost by way of a tie is not counted."
    lead_changes = Figure("match-lead_changes", chart, reading, bots, count)

    reading = (
        "The later the winner takes the lead for good, the longer the match stays open. Last place counts from the "
        "second deal on."
    )
    suspense = Figure("suspense", _suspense_chart(found), reading, bots, count)
    return Section(QUESTION, finding_of(length, suspense), [length, lead_changes, suspense])
