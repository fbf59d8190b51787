"""A game as text, trick by trick."""

from simcards.analyses.replay.replay import DealStory, Line, Remark, Scoring, Story
from simcards.catalog.referee import Deal, move_text
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.cards import Cards
from simcards.model.packs import Pack
from simcards.present import text

HEADING_WIDTH = 9


def _by_suit(pack: Pack, hand: Cards) -> str:
    groups = (hand & suit for suit in (*pack.suits, pack.extras))
    return "   ".join(" ".join(pack.names(group)) for group in groups if group)


def _hands(setup: Setup, deal: Deal) -> str:
    rows = [[str(seat), label(bot), _by_suit(setup.pack, deal.hands[seat])] for seat, bot in enumerate(setup.bots)]
    if deal.undealt:
        rows.append(["", "undealt", _by_suit(setup.pack, deal.undealt)])
    return text.table(["seat", "bot", "hand"], rows, left=3)


def _event(setup: Setup, event: Remark | Line) -> str:
    if isinstance(event, Remark):
        return f'{"":{HEADING_WIDTH}} seat {event.seat} says: "{event.sentence}"'
    made = []
    for move in event.moves:
        written = move_text(setup.definition.game, move.decision, move.bit)
        made.append(f"{move.seat}:{written.removeprefix(f'{event.heading}:')}")
    line = f"{event.heading:<{HEADING_WIDTH}} {'  '.join(made)}"
    notes = "; ".join(filter(None, (event.outcome, *event.changes)))
    return f"{line}{'   ' if made else ''}{notes}".rstrip()


def reason_in_match(scoring: Scoring) -> str:
    if scoring.total == scoring.total_before + scoring.score:
        return scoring.reason
    change = f"by the match's rule, the total goes from {scoring.total_before} to {scoring.total}"
    return f"{scoring.reason}; {change}" if scoring.reason else change


def _scores(setup: Setup, scorings: list[Scoring]) -> str:
    if setup.in_match:
        head = ["seat", "score", "total"]
        rows = [[one.seat, one.score, one.total, reason_in_match(one)] for one in scorings]
    else:
        head, rows = ["seat", "score"], [[one.seat, one.score, one.reason] for one in scorings]
    head.append("why" if any(row[-1] for row in rows) else "")
    return text.table(head, rows, left=len(head))


def _deal(setup: Setup, place: int, story: DealStory) -> str:
    opening = f"Seat {story.deal.dealer} deals."
    if setup.in_match:
        opening = f"Deal {place} of the match. {opening}"
    moves = "\n".join(["Moves, as seat:move", *(_event(setup, event) for event in story.events)])
    return f"{opening}\n{_hands(setup, story.deal)}\n\n{moves}\n\n{_scores(setup, story.scorings)}"


def as_text(story: Story) -> str:
    setup = story.played.setup
    title = f"{setup.title}, {setup.unit} {story.played.number} of seed {setup.seed}."
    if setup.rules:
        title += f" Rules: {text.settings(dict(setup.rules))}."
    parts = [title, *(_deal(setup, place, deal) for place, deal in enumerate(story.deals, 1))]
    if setup.in_match:
        seats = "seats" if len(story.winners) > 1 else "seat"
        parts.append(f"The match goes to {seats} {text.listing([str(seat) for seat in story.winners])}.")
    return "\n\n".join(parts)
