"""All the games side by side."""

from collections.abc import Callable

from simcards.experiments.report.study import PROBE, Study
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Figure, Section

SEARCH = f"mc:{PROBE}"
# For each question: the words that mark its measures, the bots behind them, and how to read them.
QUESTIONS = {
    "Is it fair?": {
        "gap in": (
            "{} in every seat",
            "The smaller, the more even the seats. The interval allows for picking the widest pair.",
        )
    },
    "Does skill pay?": {
        "rules of thumb": ("one {} among random players", "What sensible play gains in one seat."),
        "of search": (f"one {SEARCH} among random players", "What a search gains in one seat."),
    },
    "Luck or skill?": {
        "variance": (
            f"random, {{}} and {SEARCH} in seat 0, among random players",
            "A share of the variance of a score, with each deal played twice by each bot.",
        ),
        "peek": (
            f"peek:{PROBE} (cheats) in place of {SEARCH}, among random players",
            "What the hidden cards are worth to a search.",
        ),
    },
    "Do choices matter?": {
        "forced": ("{} in every seat", "How often only one move is legal."),
        "best move": (
            f"positions from {{}} play, valued by mc:{4 * PROBE}",
            "Chosen on one sample of playouts, and measured on a fresh one.",
        ),
    },
    "Does it stay exciting?": {"": ("{} in every seat", "Matches to each game's usual end.")},
}
SD = " An sd is the standard deviation of a score among random players of that game."


def _figure(name: str, points: list[Point], share: bool, about: tuple[str, str], study: Study) -> Figure:
    order = sorted(points, key=lambda point: -point.estimate.mean)
    top, bottom = order[0], order[-1]
    values = [text.mean_and_range(point.estimate, share)[0] for point in (top, bottom)]
    title = f"{name[0].upper()}{name[1:]}: from {values[1]} in {bottom.label} to {values[0]} in {top.label}"
    unit = "%" if share else "standard deviations" if name.endswith("in sd") else name
    deals, matches = study.preset.deals, study.preset.matches
    searched = "mc:" in about[0]
    count = (
        text.games(matches[0], "match")
        if "match" in name or "wins" in name
        else text.games(deals[searched] * (4 if "variance" in name else 1), "deal")
    )
    count = (
        f"up to {text.games(min(deals[0], 20_000), 'deal') if 'forced' in name else count} a game"
        + ", and half that for a game of many parts or legal moves" * searched
    )
    return Figure(
        name,
        Chart(title, unit, tuple(order), share, 0),
        about[1] + SD * name.endswith("in sd"),
        about[0].format(study.sensible),
        count,
    )


def overview(studies: list[Study], advance: Callable[[int], None]) -> list[Section]:
    measured: dict[str, tuple[list[Point], bool]] = {}
    for study in studies:
        for name, parts in study.headline().items():
            for part, (estimate, share) in parts.items():
                label = study.setup.title + (f": {part}" if part else "")
                measured.setdefault(name, ([], share))[0].append(Point(label, estimate))
        advance(1)
    sections = []
    for question, kinds in QUESTIONS.items():
        figures = [
            _figure(name, *measured.pop(name), about, studies[0])
            for mark, about in kinds.items()
            for name in list(measured)
            if mark in name
        ]
        sections.append(Section(question, f"{figures[0].chart.title}." if figures else "", figures))
    return sections
