"""What does a deal look like?"""

from simcards.experiments.report.game import GameReport
from simcards.experiments.report.portrait import ScoreCounts, Takers
from simcards.present import text
from simcards.present.charts import HeatMap, Histogram
from simcards.present.report import phrases
from simcards.present.report.figures import Figure, Section
from simcards.present.report.seats import SeatNames
from simcards.run.specs import label


def _scores_figure(report: GameReport, part: str, found: ScoreCounts) -> Figure:
    setup = report.setup
    verb = "takes" if setup.edition.game.low_wins else "scores"
    points = phrases.points(setup)
    scores = f"exactly {found.commonest:,} {points}"
    if found.mean:
        scores = f"{text.rough(found.mean)} {points} a deal on average, and exactly {found.commonest:,}"
    title = (
        f"With {label(report.bots.main)}{phrases.in_part(part)}, a player {verb} {scores} in "
        f"{text.rough(found.commonest_share, percent=True)} of deals"
    )
    counts = {label(bot): counts for bot, counts in found.counts.items()}
    deals = {bot: sum(counts.values()) // setup.players for bot, counts in found.counts.items()}
    return Figure(
        key=phrases.part_key("scores", part),
        chart=Histogram(title, phrases.score_axis(setup, "deal"), counts, counted="scores"),
        reading="How often each score comes up, with all the seats together.",
        bots=phrases.in_every_seat(*found.counts),
        count=phrases.counts_by_bot(deals, "deal"),
        constant=found.constant,
    )


def _tricks_figure(report: GameReport, part: str, found: Takers) -> Figure:
    players, where = report.setup.players, phrases.in_part(part)
    names = SeatNames(players, report.leader)
    title = f"No seat is shown to take more than its share of any trick{where}"
    if found.most_marked:
        trick, seat = found.most_marked
        share = text.rough(found.shares[found.most_marked], percent=True)
        title = f"Trick {trick} goes to {names.subject((seat,))} in {share} of deals{where}"
    cells = {(str(trick), names.name((seat,))): share for (trick, seat), share in found.shares.items()}
    rows, columns = (tuple(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    unit = "% of each trick, by its taker"
    return Figure(
        key=phrases.part_key("tricks", part),
        chart=HeatMap(title, unit, rows, columns, cells, down="trick", percent=True, reference=1 / players),
        reading=f"Who takes which trick. Orange is more than an even {100 / players:.0f}%, and purple is less.",
        bots=phrases.in_every_seat(report.bots.main),
        count=text.games(found.count, "deal"),
    )


def portrait_section(report: GameReport) -> Section:
    scores = [_scores_figure(report, part, found) for part, found in report.portrait.scores.items()]
    tricks = [_tricks_figure(report, part, found) for part, found in report.portrait.takers.items()]
    return Section("What does a deal look like?", None, [*scores, *tricks], early=True)
