"""Does it stay exciting, and what is special here?"""

from simcards.experiments.report.study import Study
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Figure, Section
from simcards.present.simulation import fact_charts
from simcards.stats.estimates import proportion

QUESTION = "Does it stay exciting?"


def excitement(study: Study) -> Section:
    if not study.match:
        return Section(QUESTION, "", [])
    rows, found = study.match_rows(), study.excitement()
    length, changes, settled, comebacks, _ = (text.quoted(*value) for value in found.values())
    about = f"{study.sensible} in every seat", text.games(rows.height, "match")
    figures = []
    for column, title, along, reading in (
        ("deals", f"A match lasts {length} deals", "deals in the match", "How long matches are."),
        (
            "lead_changes",
            f"The lead changes hands {changes} times a match",
            "lead changes",
            "The leader is whoever would win if the match ended there.",
        ),
    ):
        counts = dict(rows[column].value_counts().iter_rows())
        span = range(max(min(counts) - 1, 0), max(counts) + 2)
        points = tuple(Point(str(value), proportion(counts.get(value, 0), rows.height)) for value in span)
        figures.append(
            Figure(f"match-{column}", Chart(title, "% of matches", points, True, along=along), reading, *about)
        )
    title = (
        f"The winner leads for good after {settled} of the deals, and comes from last place in {comebacks} of matches"
    )
    shares = tuple(Point(name, estimate) for name, (estimate, share) in found.items() if share)
    reading = (
        "The later the winner takes the lead for good, the longer the match stays open. Last place counts from the "
        "second deal on."
    )
    figures.append(Figure("suspense", Chart(title, "%", shares, True, 0), reading, *about))
    return Section(QUESTION, f"{figures[0].chart.title}. {title}.", figures)


def special(study: Study) -> Section:
    setup = study.whole
    others = [bot.name for bot in setup.edition.bots if bot.name != study.sensible]
    bots = ["random", *others[:3], study.sensible]
    runs = {bot: study.simulation(setup, bot) for bot in bots}
    count = text.listing(list(dict.fromkeys(text.games(run.count, "deal") for run in runs.values())))
    reading = "The game's own facts, for each kind of player."
    figures = [
        Figure(f"facts-{place}", chart, reading, " or ".join(bots) + " in every seat", f"{count} each")
        for place, chart in enumerate(fact_charts(runs), 1)
    ]
    return Section("What is special here?", "", figures)
