"""All the games side by side."""

import math
from collections import defaultdict

from simcards.analyses.balance.unasked_output import no_matches_note
from simcards.analyses.report.headlines import HEADLINES
from simcards.analyses.report.overview import GameHeadlines
from simcards.analyses.report.sections.figures import Document, Figure, Finding, Section
from simcards.analyses.report.sections.headlines import WORDINGS, Wording
from simcards.analyses.report.sections.phrases import capitalized
from simcards.catalog import specs
from simcards.present import text
from simcards.present.charts import Chart, Point

SD_MEANING = "An sd is the standard deviation of a score among random players of that game."


def _points(games: list[GameHeadlines], headline: str) -> tuple[Point, ...]:
    """From the highest to the lowest. A game in which there was nothing to measure has no point."""
    points = []
    for game in games:
        for key, estimate in game.values.items():
            if key.headline == headline and not math.isnan(estimate.mean):
                label = f"{game.setup.title}: {key.part}" if key.part else game.setup.title
                points.append(Point(label, estimate))
    return tuple(sorted(points, key=lambda point: -point.estimate.mean))


def _count(games: list[GameHeadlines], headline: str) -> str:
    counts = [game.counts[headline] for game in games if headline in game.counts]
    most = f"{text.games(max(counts), HEADLINES[headline].unit)} a game"
    return most if min(counts) == max(counts) else f"{min(counts):,} to {most}"


def _chart(wording: Wording, points: tuple[Point, ...]) -> Chart:
    percent = wording.scale == "share"
    least, most = (f"{text.rough(point.estimate, percent)} in {point.label}" for point in (points[-1], points[0]))
    unit = {"share": "%", "sd": "standard deviations", "plain": wording.label}[wording.scale]
    return Chart(f"{capitalized(wording.label)}: from {least} to {most}", unit, points, percent=percent, reference=0)


def _usual_bot(games: list[GameHeadlines], role: str) -> str:
    """The bot that had this role in most games, with any game in which another did."""
    titles = defaultdict(list)
    for game in games:
        titles[specs.label(getattr(game.bots, role))].append(game.setup.title)
    usual = max(titles, key=lambda bot: len(titles[bot]))
    others = [f"{bot} in {text.listing(names)}" for bot, names in titles.items() if bot != usual]
    return f"{usual} ({'; '.join(others)})" if others else usual


def _figure(games: list[GameHeadlines], headline: str, points: tuple[Point, ...]) -> Figure:
    wording = WORDINGS[headline]
    topic = wording.topic
    return Figure(
        key=wording.name,
        chart=_chart(wording, points),
        reading=f"{topic.reading} {SD_MEANING}" if wording.scale == "sd" else topic.reading,
        bots=topic.bots.format(main=_usual_bot(games, "main"), second=_usual_bot(games, "second")),
        count=_count(games, headline),
    )


def overview_document(games: list[GameHeadlines]) -> Document:
    by_question = defaultdict(list)
    for headline, wording in WORDINGS.items():
        points = _points(games, headline)
        if points:
            by_question[wording.topic.question].append(_figure(games, headline, points))
    sections = [
        Section(question, Finding("", f"{figures[0].chart.title}."), figures)
        for question, figures in by_question.items()
    ]
    about = (
        f"Default rules and players, seed {games[0].setup.seed}. The bot {_usual_bot(games, 'main')} is measured. "
        "A game's own report says which of its findings hold with a second bot."
    )
    notes = [no_matches_note(game.no_matches, game.setup.title) for game in games if game.no_matches]
    return Document("All games", about, notes, sections)
