"""The headline measures, which set games side by side in `report --all`, and variants in `compare --measures`."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from simcards.analyses.balance import NO_CHANGE, WIN
from simcards.analyses.matches import no_matches_notes
from simcards.analyses.report.choices import APPRAISAL_WORLDS, best_move_gain, branching
from simcards.analyses.report.document import Document, Figure, ReportFinding, Section
from simcards.analyses.report.excitement import COMEBACKS, SETTLED, SHARED_WINS, Excitement, excitement
from simcards.analyses.report.experiments import deviation, duel
from simcards.analyses.report.luck import Source, peeking_gain, split_variance
from simcards.analyses.report.study import PEEKING_PROBE, PROBE, Study
from simcards.analyses.report.wording import capitalized
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import NOTHING, Estimate, Moments

PERCENT, DEVIATIONS = "%", "standard deviations"
SD_MEANING = " The gain is in what the bots aim at. An sd is the standard deviation of a score among random players."

Measured = tuple[Estimate, int]  # a figure, and the number of games that it rests on
Measure = Callable[[Study, Setup], Measured]


class Topic(NamedTuple):
    """The words that several measures have in common."""

    question: str
    bots: str  # {main} is the bot whose play is measured, and {second} the other competent one
    reading: str


class Headline(NamedTuple):
    name: str  # also its key in JSON
    topic: Topic
    scale: str  # what its axis shows
    unit: Unit  # what is played to measure it
    measure: Measure

    @property
    def label(self) -> str:
        """The name for people. The bot that is measured need not be one of rules of thumb."""
        return self.name.replace("rules of thumb", "sensible play").replace("edge of", "gain of")


def _in_deviations(gain_of: Callable[[Study, Setup], Moments]) -> Measure:
    """Measures a gain in standard deviations of a score among random players, which makes games comparable.

    The interval holds every quotient that the intervals of the gain and of the deviation allow.
    """

    def measure(study: Study, setup: Setup) -> Measured:
        gain = gain_of(study, setup)
        points, unit = gain.estimate(), deviation(study, setup)
        if not (gain.count and unit.mean > 0):
            return NOTHING, gain.count
        shrunk = points * (1 / unit.high) if math.isfinite(unit.high) else NO_CHANGE
        stretched = points * (1 / unit.low) if unit.low else Estimate(0, -math.inf, math.inf)
        low = shrunk.low if points.low >= 0 else stretched.low
        high = shrunk.high if points.high <= 0 else stretched.high
        return Estimate(points.mean * (1 / unit.mean), low, high), gain.count

    return measure


def _win_gap(study: Study, setup: Setup) -> Measured:
    balance = study.balance(setup, study.bots.main)
    return balance.gap(WIN), balance.sums.count


def _gain(study: Study, setup: Setup) -> Moments:
    return duel(study, setup, study.bots.main, "random").gain


def _search_gain(study: Study, setup: Setup) -> Moments:
    return duel(study, setup, PROBE, "random").gain


def _match_gain(study: Study, setup: Setup) -> Measured:
    gain = _gain(study, setup)
    return gain.estimate(), gain.count


def _forced(study: Study, setup: Setup) -> Measured:
    found = branching(study, setup)
    return found.overall.forced, found.count


def _variance(source: Source) -> Headline:
    def measure(study: Study, setup: Setup) -> Measured:
        shares, deals = split_variance(study, setup)
        return shares[source], deals

    return Headline(f"variance due to the {source}", VARIANCE, PERCENT, "deal", measure)


def _of_matches(name: str, scale: str, pick: Callable[[Excitement], Estimate] | None = None) -> Headline:
    """Makes a headline about matches. Without `pick`, the measure is the share of that name."""

    def measure(study: Study, setup: Setup) -> Measured:
        found = excitement(study, setup, study.bots.main)
        return pick(found) if pick else found.shares[name], found.count

    return Headline(name, MATCHES, scale, "match", measure)


GAP = Topic(
    "Is it fair?",
    "{main} in every seat",
    "The smaller, the more even the seats or sides. The interval allows for picking the widest pair.",
)
SENSE = Topic("Does skill pay?", "one {main} among random players", "What sensible play gains in a seat or side.")
SEARCH = Topic("Does skill pay?", f"one {PROBE} among random players", "What a search gains in a seat or side.")
VARIANCE = Topic(
    "Luck or skill?",
    "{main} or {second} for a player or side, and either for its rivals",
    "A share of the variance of a score, when two competent bots play the same deals. Where the bot's share is large, "
    "they are ill matched, and the deal would count for more among equals.",
)
PEEK = Topic(
    "Luck or skill?",
    f"{label(PEEKING_PROBE)} in place of {PROBE}, among random players",
    "What the hidden cards are worth to a search.",
)
FORCED = Topic("Do choices matter?", "{main} in every seat", "How often only one move is legal.")
BEST_MOVE = Topic(
    "Do choices matter?",
    f"positions from {{main}} play, valued by mc:{APPRAISAL_WORLDS}",
    "Chosen on one sample of playouts, and measured on a fresh one.",
)
MATCHES = Topic("Does it stay exciting?", "{main} in every seat", "Matches to each game's usual end.")

HEADLINES = (
    Headline("gap in deals won between best and worst seat", GAP, PERCENT, "deal", _win_gap),
    Headline("gap in matches won between best and worst seat", GAP, PERCENT, "match", _win_gap),
    Headline("edge of rules of thumb over random play, in sd", SENSE, DEVIATIONS, "deal", _in_deviations(_gain)),
    Headline("gain in matches won by rules of thumb over random play", SENSE, PERCENT, "match", _match_gain),
    Headline("edge of search over random play, in sd", SEARCH, DEVIATIONS, "deal", _in_deviations(_search_gain)),
    _variance("deal"),
    _variance("bot"),
    Headline("gain from seeing all cards (peek cheats), in sd", PEEK, DEVIATIONS, "deal", _in_deviations(peeking_gain)),
    Headline("forced moves", FORCED, PERCENT, "deal", _forced),
    Headline(
        "gain of the best move over an average one, in sd",
        BEST_MOVE,
        DEVIATIONS,
        "deal",
        _in_deviations(best_move_gain),
    ),
    _of_matches("deals in a match", "deals in a match", lambda found: found.length.mean),
    _of_matches("lead changes in a match", "lead changes in a match", lambda found: found.lead_changes.mean),
    _of_matches(SETTLED, PERCENT),
    _of_matches(COMEBACKS, PERCENT),
    _of_matches(SHARED_WINS, PERCENT),
)


def measure_headlines(study: Study) -> dict[tuple[Headline, str], Measured]:
    """Measures each headline in each part. The keys have the part's name."""
    return {(one, part.name): one.measure(study, part.setup) for one in HEADLINES for part in study.parts_of(one.unit)}


def _usual_bot(studies: Sequence[Study], role: int) -> str:
    """Names the bot that had this place among the two in most games, with any game in which another did."""
    titles = defaultdict(list)
    for study in studies:
        titles[label(study.bots[role])].append(study.setup.title)
    usual = max(titles, key=lambda bot: len(titles[bot]))
    others = [f"{bot} in {text.listing(names)}" for bot, names in titles.items() if bot != usual]
    return f"{usual} ({'; '.join(others)})" if others else usual


def _figure(headline: Headline, by_game: list[tuple[str, Estimate, int]], line_up: str) -> Figure:
    points = [Point(game, estimate) for game, estimate, _ in by_game]
    points.sort(key=lambda point: -point.estimate.mean)
    percent = headline.scale == PERCENT
    least, most = (f"{text.rough(point.estimate, percent)} in {point.label}" for point in (points[-1], points[0]))
    title = f"{capitalized(headline.label)}: from {least} to {most}"
    return Figure(
        key=headline.name,
        chart=Chart(title, headline.scale, points, percent=percent, reference=0),
        reading=headline.topic.reading + SD_MEANING * (headline.scale == DEVIATIONS),
        counts={game: count for game, _, count in by_game},
        unit=headline.unit,
        line_up=line_up,
    )


def overview_document(studies: Sequence[Study], advance: Callable[[int], None]) -> Document:
    """Sets the games side by side.

    `advance` is told of each game that is done. A game in which there was nothing to measure has no point.
    """
    measured: dict[Headline, list[tuple[str, Estimate, int]]] = {headline: [] for headline in HEADLINES}
    notes = []
    for study in studies:
        title = study.setup.title
        for (headline, part), (estimate, count) in study.run(measure_headlines).items():
            if estimate.is_known:
                measured[headline].append((f"{title}: {part}" if part else title, estimate, count))
        notes += no_matches_notes(study.no_matches, f"Matches of {title}")
        advance(1)
    main, second = _usual_bot(studies, 0), _usual_bot(studies, 1)
    by_question = defaultdict(list)
    for headline, by_game in measured.items():
        if by_game:
            line_up = headline.topic.bots.format(main=main, second=second)
            by_question[headline.topic.question].append(_figure(headline, by_game, line_up))
    sections = [Section(question, ReportFinding("", own[0].chart.title), own) for question, own in by_question.items()]
    first = studies[0].setup
    about = (
        f"Default rules and players, seed {first.seed}{text.aim_note(first.aim)}. The bot {main} is measured. "
        "A game's own report says which of its findings hold with a second bot."
    )
    return Document("All games", about, notes, sections)
