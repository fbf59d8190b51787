"""What does a deal look like?"""

from dataclasses import replace

from simcards.analyses.report.game import GameReport
from simcards.analyses.report.portrait import ScoreCounts, Take, Takers, TrickMap
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Figure, Section
from simcards.analyses.report.sections.seats import SeatNames
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import HeatMap, Histogram
from simcards.present.panels.bars import is_binned


def _usual_scores(report: GameReport, found: ScoreCounts, *, binned: bool) -> str:
    """The commonest score is named only if it has a bar to itself."""
    verb, points = "takes" if report.setup.definition.game.low_wins else "scores", phrases.points(report.setup)
    average = f"a player {verb} {text.rough(found.mean)} {points} a deal on average" if found.mean else ""
    if binned:
        low, high = found.middle_half
        middle = f"the middle half of all scores run from {low:,} to {high:,}"
        middle = middle if low < high else f"at least half of all scores are {low:,}"
        return f"{average}, and {middle}" if average else f"{middle} {points}"
    often = f"in {text.rough(found.commonest_share, percent=True)} of deals"
    if average:
        return f"{average}, and exactly {found.commonest:,} {often}"
    return f"a player {verb} exactly {found.commonest:,} {points} {often}"


def _scores_figure(report: GameReport, part: str, found: ScoreCounts) -> Figure:
    setup, counts = report.setup, {label(bot): counts for bot, counts in found.counts.items()}
    chart = Histogram("", phrases.score_axis(setup, "deal"), counts, counted="scores")
    binned = is_binned(chart)
    title = f"With {label(report.bots.main)}{phrases.in_part(part)}, {_usual_scores(report, found, binned=binned)}"
    deals = {bot: sum(counts.values()) // setup.players for bot, counts in found.counts.items()}
    return Figure(
        key=phrases.part_key("scores", part),
        chart=replace(chart, title=title),
        reading="How often each score comes up, with all the seats together." + " Near scores share a bar." * binned,
        bots=phrases.in_every_seat(*found.counts),
        count=phrases.counts_by_bot(deals, "deal"),
        constant=found.constant,
    )


def _taking(take: Take, takers: Takers, names: SeatNames) -> str:
    (trick, seat), share = take, takers.shares[take]
    only = "only " * (share.high < 1 / names.players)
    how_often = f"in {only}{text.rough(share, percent=True)} of deals" if share.mean else "in none of these deals"
    return f"trick {trick} goes to {names.subject((seat,))} {how_often}"


def _tricks_figure(report: GameReport, part: str, found: TrickMap) -> Figure:
    main, where = found.main, phrases.in_part(part)
    names = SeatNames(report.setup.players, report.leader)
    title = f"No seat is shown to take more or less than its share of any trick{where}"
    second = _taking(found.tried, found.second, names) if found.tried else ""
    if main.most_marked:
        title = phrases.capitalized(_taking(main.most_marked, main, names)) + where
        second = f"it is {text.rough(found.second.shares[found.tried], percent=True)}" if found.tried else ""
    cells = {(str(trick), names.name((seat,))): share for (trick, seat), share in main.shares.items()}
    rows, columns = (tuple(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    unit = f"% of deals, with {label(report.bots.main)}"
    return Figure(
        key=phrases.part_key("tricks", part),
        chart=HeatMap(title, unit, rows, columns, cells, down="trick", percent=True, reference=found.even),
        reading=f"Who takes which trick. Orange is more than an even {found.even:.0%}, and purple is less.",
        bots=phrases.in_every_seat(*report.bots),
        count=phrases.counts_by_bot({report.bots.main: main.count, report.bots.second: found.second.count}, "deal"),
        check=phrases.checked(report.bots, found.agreement, second),
    )


def portrait_section(report: GameReport) -> Section:
    """A part of a game whose scores the rules fix is left out."""
    telling = {part: found for part, found in report.portrait.scores.items() if not (part and found.constant)}
    scores = [_scores_figure(report, part, found) for part, found in telling.items()]
    tricks = [_tricks_figure(report, part, found) for part, found in report.portrait.takers.items()]
    return Section("What does a deal look like?", None, [*scores, *tricks], early=True)
