"""All that a person at the keyboard reads."""

import os
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TextIO

from simcards.analyses import listings, seating
from simcards.analyses.advise import output as advising
from simcards.analyses.advise.advice import Advice
from simcards.analyses.advise.reasons import Reasons
from simcards.analyses.play.board import Account, spoken, suit_groups
from simcards.analyses.play.review import CostlyMove, Review
from simcards.analyses.replay.replay import Line, Remark, Scoring, score_table
from simcards.catalog.referee import Move, parse_move
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import label
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.game import Game
from simcards.model.packs import Pack
from simcards.present import text
from simcards.present.blocks import Table

MARGIN = 11  # columns for a line's heading
GAP = "   "
SYMBOLS = {"clubs": "♣", "diamonds": "♦", "hearts": "♥", "spades": "♠"}
RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = (f"\x1b[{code}m" for code in range(31, 37))
BOLD, PLAIN = "\x1b[1m", "\x1b[0m"
CLEAR_SCREEN = "\x1b[H\x1b[2J\x1b[3J"  # and what has scrolled off it
USUAL_WIDTH, LEAST_WIDTH = 100, 40

_USUAL_COLOURS = {"clubs": BOLD, "diamonds": BOLD + RED, "hearts": BOLD + RED, "spades": BOLD}
_OTHER_COLOURS = (GREEN, RED, YELLOW, CYAN, BLUE, MAGENTA)

COMMANDS = {
    "hint": "ask the expert",
    "undo": "take back your last move of this deal",
    "history": "show this deal so far",
    "rules": "show the rules",
    "quit": "stop for now; the game is kept",
}


def obeys_codes(stream: TextIO) -> bool:
    """Says whether a stream is a terminal that takes ANSI codes. The old console of Windows does not."""
    is_old_console = os.name == "nt" and not {"WT_SESSION", "TERM", "TERM_PROGRAM"} & set(os.environ)
    return stream.isatty() and os.environ.get("TERM") != "dumb" and not is_old_console


def _whole_words(words: dict[str, str]) -> re.Pattern[str]:
    alternatives = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w'])(?:{alternatives})(?![\w'])")


class Style:
    """Shows cards with suit symbols and in colour, as far as a stream can."""

    def __init__(self, pack: Pack, stream: TextIO) -> None:
        self.pack = pack
        self.symbols = all(symbol.encode(stream.encoding or "utf-8", errors="ignore") for symbol in SYMBOLS.values())
        self.colour = obeys_codes(stream) and not os.environ.get("NO_COLOR")
        columns = shutil.get_terminal_size().columns if stream.isatty() else USUAL_WIDTH
        self.width = min(max(columns, LEAST_WIDTH), USUAL_WIDTH)

    @cached_property
    def _faces(self) -> dict[str, str]:
        """How each card of a suit is shown, by its name. The pack can read each face as that card."""
        faces = {}
        for suit in self.pack.suits:
            suit_name = self.pack.suit_name(suit)
            for card in each(suit):
                name, rank = self.pack.name(card), self.pack.rank_name(card)
                letter = name.removeprefix(rank)
                has_symbol = self.symbols and suit_name in SYMBOLS and letter == suit_name[0].upper()
                is_ten = rank == "T" and suit_name in SYMBOLS
                faces[name] = ("10" if is_ten else rank) + (SYMBOLS[suit_name] if has_symbol else letter)
        return faces

    @cached_property
    def _painted_faces(self) -> dict[str, str]:
        painted = dict[str, str]()
        for place, suit in enumerate(self.pack.suits):
            colour = _USUAL_COLOURS.get(self.pack.suit_name(suit), _OTHER_COLOURS[place % len(_OTHER_COLOURS)])
            painted |= {self._faces[name]: f"{colour}{self._faces[name]}{PLAIN}" for name in self.pack.names(suit)}
        return painted

    def with_faces(self, text: str) -> str:
        """Writes `10♥` for `TH`."""
        return _whole_words(self._faces).sub(lambda found: self._faces[found[0]], text)

    def painted(self, text: str) -> str:
        """Colours the cards. This comes last, since the codes would upset columns."""
        faces = self._painted_faces
        return _whole_words(faces).sub(lambda found: faces[found[0]], text) if self.colour else text


def _name(seat: Seat, reader: Seat) -> str:
    return "you" if seat == reader else f"seat {seat}"


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}{'' if words.endswith('?') else '.'}"


@dataclass(frozen=True)
class Screen:
    """The wording of all that is shown. Its text has the cards' faces, but no colour yet."""

    setup: Setup
    people: tuple[Seat, ...]
    style: Style

    def prose(self, words: str) -> str:
        return textwrap.fill(self.style.with_faces(words), self.style.width, break_on_hyphens=False)

    def _entry(self, heading: str, items: Iterable[str], gap: str = GAP) -> str:
        """Sets a heading in the margin, and breaks lines only between the items."""
        lines, margin = [f"{heading:<{MARGIN - 1}} "], max(MARGIN, len(heading) + 1)
        for place, item in enumerate(map(self.style.with_faces, items)):
            if place and len(lines[-1] + gap + item) > self.style.width:
                lines.append(" " * margin + item)
            else:
                lines[-1] += gap + item if place else item
        return "\n".join(lines).rstrip()

    def _note(self, heading: str, words: str) -> str:
        return self._entry(heading, words.split(), " ")

    def _spoken(self, decision: str, bit: Moves) -> str:
        return spoken(self.setup.definition.game, decision, bit)

    def _by_suit(self, cards: Cards, game: Game) -> list[str]:
        return [" ".join(self.setup.pack.names(cards & suit)) for suit in suit_groups(game) if cards & suit]

    # Around the game.

    def welcome(self, number: int | None, can_talk: bool) -> str:
        setup = self.setup
        bots = {seat: label(bot) for seat, bot in enumerate(setup.bots) if seat not in self.people}
        where = {bot: [seat for seat in bots if bots[seat] == bot] for bot in bots.values()}
        others = "".join(f"; {bot} plays {seating.seats(seats)}" for bot, seats in where.items())
        which = "" if number is None else f", {setup.unit} {number} of seed {setup.seed}"
        lines = [
            f"{setup.title}{which}{text.aim_note(setup.aim)}.",
            f"You play {seating.seats(self.people)}{others}.",
        ]
        if setup.changed_rules:
            lines.append(f"Rules: {text.settings(setup.changed_rules)}.")
        if setup.definition.game.low_wins:
            lines.append("Scores are penalties: low is good.")
        commands = [*(["say"] if can_talk else []), *COMMANDS, "help"]
        return "\n".join(map(self.prose, [*lines, f"Type a move, or {text.listing(commands, 'or')}."]))

    def help(self, example: str, numbered: bool, talk: str | None) -> str:
        by_number = ", or its number in the list" if numbered else ""
        lines = [
            self.prose(
                f"Type a move, like {example.lower()}{by_number}. Moves that you make in a row may share a line."
            )
        ]
        lines += [self._entry(name, [meaning]) for name, meaning in COMMANDS.items()]
        if talk:
            lines.append(self._note("say", f"talk, along with your next move. {talk}"))
        return "\n".join(lines)

    def rules(self) -> str:
        """Returns the rules without their markup, and with the options in force."""
        paragraphs = re.sub(r"`|\*\*", "", listings.rules_text(self.setup.definition.game)).split("\n\n")
        items = ["\n".join(map(self.prose, re.split(r"\n(?=- |\d+\. )", one))) for one in paragraphs if one]
        options = [self.prose(f"In this game: {text.settings(dict(self.setup.rules))}.")] if self.setup.rules else []
        return "\n\n".join([*items, *options]) or "This game does not say what its rules are."

    # The deal so far.

    def dealing(self, deal_index: int, dealer: Seat, seat: Seat) -> str:
        who = "You deal." if dealer == seat else f"Seat {dealer} deals."
        return f"Deal {deal_index + 1} of the match. {who}" if self.setup.in_match else who

    def _turns(self, line: Line, seat: Seat) -> Iterable[str]:
        for (mover, decision), moves in groupby(line.moves, key=lambda move: (move.seat, move.decision)):
            kind = "" if decision in ("play", line.heading) else f"{decision} "
            made = " ".join(self._spoken(decision, move.bit) for move in moves)
            yield f"{_name(mover, seat)}: {kind}{made}"

    def event(self, event: Remark | Line, seat: Seat) -> str:
        if isinstance(event, Remark):
            speaker = "you say" if event.seat == seat else f"seat {event.seat} says"
            return self._note("", f'{speaker}: "{event.sentence}"')
        notes = "; ".join(filter(None, (event.outcome, *event.changes)))
        words = re.sub(rf"\bseat {seat}\b(?! \(you)", f"seat {seat} (you)", notes)
        if not event.moves:
            return self._note(event.heading, words)
        line = self._entry(event.heading, self._turns(event, seat))
        return f"{line}\n{self._note('', words)}" if words else line

    def board(self, account: Account) -> str:
        board, game, seat = account.board, account.board.game, account.board.seat
        parts, rows = [], dict(board.rows())
        if rows:
            marks = {other: "partner\n" for other in game.seats if board.is_partner(other)} | {seat: "you\n"}
            head = ["", *(f"{marks.get(other, '')}seat {other}" for other in game.seats)]
            cells = [[f"{name:<{MARGIN - 2}}", *map(self.style.with_faces, row)] for name, row in rows.items()]
            parts.append(str(Table(head, cells)))
        parts += [self._note(name, note) for name, note in dict(board.notes()).items()]
        latest = {event.seat: event.sentence for event in account.events if isinstance(event, Remark)}
        for speaker, words in sorted(latest.items()):
            parts.append(self._note(_name(speaker, seat), f'last said "{words}"'))
        if game.played and not board.in_tricks:
            parts.append(self._entry("face up", self._by_suit(game.played, game)))
        if account.open_line and not all(move.decision in rows for move in account.open_line.moves):
            parts.append(self.event(account.open_line, seat))
        return "\n".join([*parts, self._entry("your hand", self._by_suit(game.hands[seat], game) or ["empty"])])

    def offer(self, decision: str, moves: Sequence[Moves], numbered: bool) -> str:
        texts = [self._spoken(decision, move) for move in moves]
        items = [f"({number}) {one}" for number, one in enumerate(texts, 1)] if numbered else texts
        return self._entry(f"{decision}?", items, "  ")

    def refusal(self, move: Move, objection: str) -> str:
        objection = objection.replace(f"seat {move.seat} does not", "you do not")
        return self.prose(f"Not {self._spoken(move.decision, move.bit)}: {objection}.")

    def hint(self, advice: Advice, reasons: Reasons) -> str:
        words = f"The expert would choose {advice.move}: {advising.why(advice, reasons)}"
        if advice.within_noise:
            words += f" Within noise of each other are {text.listing(advice.close)}."
        for move in sorted((value.move for value in advice.values), key=len, reverse=True):
            words = words.replace(move, self._spoken(*parse_move(self.setup.definition.game, move)))
        return self.prose(words)

    # After the deal.

    def scores(self, scorings: list[Scoring]) -> str:
        def name(seat: Seat) -> str:
            return f"{seat} {'(you)' if seat in self.people else label(self.setup.bots[seat])}"

        return str(score_table(scorings, self.setup.in_match, name, self.style.with_faces))

    def _costly(self, costly: CostlyMove, heading: str, stake: Stake) -> str:
        made, better = (self._spoken(costly.move.decision, bit) for bit in (costly.move.bit, costly.better))
        figure = text.quoted(costly.cost * 100 if stake is Stake.MATCH else costly.cost)
        return self._entry(heading, [f"{made} in place of {better}: {figure}"])

    def review(self, review: Review, account: Account) -> str:
        whose = "your" if len(self.people) == 1 else f"seat {review.seat}'s"
        if not review.costly:
            choices = f"{review.choices} choices" if review.choices > 1 else "one choice"
            return self.prose(f"The expert finds no cost beyond noise in {whose} {choices}.")
        moves = "moves" if len(review.costly) > 1 else "move"
        lead_in = (
            f"What {whose} costliest {moves} lost on average, in {advising.UNITS[review.stake]}. "
            "The expert judged from only what the seat knew."
        )
        headings = [event.heading for event in account.events if isinstance(event, Line) for _ in event.moves]
        lines = (self._costly(costly, headings[costly.made], review.stake) for costly in review.costly)
        return "\n".join([self.prose(lead_in), *lines])

    def verdict(self, winners: Sequence[Seat]) -> str:
        unit = self.setup.unit
        if self.setup.is_cooperative:
            return f"The {unit} is a {'success' if winners else 'failure'}."
        if len(winners) == self.setup.players:
            return f"The {unit} is drawn."
        if len(self.people) == 1 and self.people[0] in winners:
            others = [seat for seat in winners if seat not in self.people]
            return f"You win the {unit}" + (f", along with {seating.seats(others)}." if others else ".")
        return f"The {unit} goes to {seating.seats(winners)}."
