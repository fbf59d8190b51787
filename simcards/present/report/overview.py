"""All the games side by side."""

import math
from collections import defaultdict

from simcards.experiments.report.overview import Overview
from simcards.experiments.report.presets import MOST_KEPT, REPLICATED_FACTOR, Preset
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Document, Figure, Section, finding_of
from simcards.present.report.headlines import WORDINGS, Sample, Wording
from simcards.present.unasked import no_matches_note

SD_MEANING = "An sd is the standard deviation of a score among random players of that game."


def _points(overview: Overview, headline: str) -> tuple[Point, ...]:
    """From the highest to the lowest. A game in which there was nothing to measure has no point."""
    points = []
    for game in overview.games:
        for key, estimate in game.values.items():
            if key.headline == headline and not math.isnan(estimate.mean):
                label = f"{game.setup.title}: {key.part}" if key.part else game.setup.title
                points.append(Point(label, estimate))
    return tuple(sorted(points, key=lambda point: -point.estimate.mean))


def _count(sample: Sample, preset: Preset) -> str:
    fewer = ", and half that for a game of many parts or legal moves"
    return {
        "deals": f"up to {text.games(preset.deals.fast, 'deal')} a game",
        "matches": f"up to {text.games(preset.matches.fast, 'match')} a game",
        "kept": f"up to {text.games(min(preset.deals.fast, MOST_KEPT), 'deal')} a game",
        "searched": f"up to {text.games(preset.deals.search, 'deal')} a game{fewer}",
        "replicated": f"up to {text.games(REPLICATED_FACTOR * preset.deals.search, 'deal')} a game{fewer}",
    }[sample]


def _chart(wording: Wording, points: tuple[Point, ...]) -> Chart:
    percent = wording.scale == "share"

    def quoted(point: Point) -> str:
        mean, _ = text.mean_and_range(point.estimate, percent=percent)
        return f"{mean} in {point.label}"

    name = wording.label
    title = f"{name[0].upper()}{name[1:]}: from {quoted(points[-1])} to {quoted(points[0])}"
    unit = {"share": "%", "sd": "standard deviations", "plain": name}[wording.scale]
    return Chart(title, unit, points, percent=percent, reference=0)


def _sensible(overview: Overview) -> str:
    """The bot that stood for ordinary good play in most games, with any game in which another did."""
    titles = defaultdict(list)
    for game in overview.games:
        titles[game.sensible].append(game.setup.title)
    usual = max(titles, key=lambda bot: len(titles[bot]))
    others = [f"{bot} in {text.listing(games)}" for bot, games in titles.items() if bot != usual]
    return f"{usual} ({'; '.join(others)})" if others else usual


def _figure(overview: Overview, wording: Wording, points: tuple[Point, ...]) -> Figure:
    topic = wording.topic
    return Figure(
        key=wording.name,
        chart=_chart(wording, points),
        reading=f"{topic.reading} {SD_MEANING}" if wording.scale == "sd" else topic.reading,
        bots=topic.bots.format(sensible=_sensible(overview)),
        count=_count(wording.sample, overview.preset),
    )


def overview_document(overview: Overview) -> Document:
    by_question = defaultdict(list)
    for headline, wording in WORDINGS.items():
        points = _points(overview, headline)
        if points:
            by_question[wording.topic.question].append(_figure(overview, wording, points))
    sections = [Section(question, finding_of(figures[0]), figures) for question, figures in by_question.items()]
    notes = [no_matches_note(game.no_matches, game.setup.title) for game in overview.games if game.no_matches]
    return Document("All games", f"Default rules and players, seed {overview.games[0].setup.seed}", notes, sections)
