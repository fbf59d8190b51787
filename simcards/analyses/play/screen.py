"""All that a person at the keyboard reads."""

import os
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby, starmap
from typing import TextIO

from simcards.analyses import listings, seating
from simcards.analyses.advise import output as advising
from simcards.analyses.advise.advice import Advice
from simcards.analyses.play.board import Board, spoken, suit_groups
from simcards.analyses.play.review import Review
from simcards.analyses.replay.replay import Line, Remark, ending, score_table, secrets_told
from simcards.catalog.referee import Move, parse_move
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import label
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.game import Game
from simcards.model.packs import Pack
from simcards.model.sides import with_known_partners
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


def _with_words_replaced(text: str, words: dict[str, str]) -> str:
    alternatives = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.sub(rf"(?<![\w'])(?:{alternatives})(?![\w'])", lambda found: words[found[0]], text)


class Style:
    """Shows cards with suit symbols and in colour, as far as a stream can."""

    def __init__(self, pack: Pack, stream: TextIO) -> None:
        has_symbols = all(symbol.encode(stream.encoding or "utf-8", errors="ignore") for symbol in SYMBOLS.values())
        self.colour = obeys_codes(stream) and not os.environ.get("NO_COLOR")
        columns = shutil.get_terminal_size().columns if stream.isatty() else USUAL_WIDTH
        self.width = min(max(columns, LEAST_WIDTH), USUAL_WIDTH)
        self._faces = dict[str, str]()  # how each card of a suit is shown, by its name. The pack can read each face.
        self._painted = dict[str, str]()  # and each face in its colour
        for suit, other_colour in zip(pack.suits, cycle(_OTHER_COLOURS)):
            suit_name = pack.suit_name(suit)
            for card in each(suit):
                name, rank = pack.name(card), pack.rank_name(card)
                letter = name.removeprefix(rank)
                has_symbol = has_symbols and suit_name in SYMBOLS and letter == suit_name[0].upper()
                is_ten = rank == "T" and suit_name in SYMBOLS
                face = self._faces[name] = ("10" if is_ten else rank) + (SYMBOLS[suit_name] if has_symbol else letter)
                self._painted[face] = f"{_USUAL_COLOURS.get(suit_name, other_colour)}{face}{PLAIN}"

    def with_faces(self, text: str) -> str:
        """Writes `10♥` for `TH`."""
        return _with_words_replaced(text, self._faces)

    def painted(self, text: str) -> str:
        """Colours the cards. This comes last, since the codes would upset columns."""
        return _with_words_replaced(text, self._painted) if self.colour else text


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

    def help(self, example: str, talk: str | None) -> str:
        opening = f"Type a move, like {example.lower()}, or any number beside it. Moves in a row may share a line."
        commands = COMMANDS | ({"say": f"talk, along with your next move. {talk}"} if talk else {})
        return "\n".join([self.prose(opening), *starmap(self._note, commands.items())])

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
        words = re.sub(rf"\bseat {seat}\b(?! \(you)", f"seat {seat} (you)", event.notes)
        if not event.moves:
            return self._note(event.heading, words)
        line = self._entry(event.heading, self._turns(event, seat))
        return f"{line}\n{self._note('', words)}" if words else line

    def board(self, board: Board) -> str:
        game, seat = board.game, board.seat
        parts, rows = [], dict(board.rows())
        if rows:
            marks = {other: "partner\n" for other in game.seats if with_known_partners(game, seat) >> other & 1} | {
                seat: "you\n"
            }
            head = ["", *(f"{marks.get(other, '')}seat {other}" for other in game.seats)]
            cells = [[f"{name:<{MARGIN - 2}}", *map(self.style.with_faces, row)] for name, row in rows.items()]
            parts.append(str(Table(head, cells)))
        parts += [self._note(name, note) for name, note in dict(board.notes()).items()]
        latest = {event.seat: event.sentence for event in board.events if isinstance(event, Remark)}
        for speaker, words in sorted(latest.items()):
            parts.append(self._note(_name(speaker, seat), f'last said "{words}"'))
        if game.played and not board.in_tricks:
            parts.append(self._entry("face up", self._by_suit(game.played, game)))
        if board.open_line and not all(move.decision in rows for move in board.open_line.moves):
            parts.append(self.event(board.open_line, seat))
        return "\n".join([*parts, self._entry("your hand", self._by_suit(game.hands[seat], game) or ["empty"])])

    def offer(self, decision: str, moves: Sequence[Moves], numbered: bool) -> str:
        texts = [self._spoken(decision, move) for move in moves]
        items = [f"({number}) {one}" for number, one in enumerate(texts, 1)] if numbered else texts
        return self._entry(f"{decision}?", items, "  ")

    def refusal(self, move: Move, objection: str) -> str:
        objection = objection.replace(f"seat {move.seat} does not", "you do not")
        return self.prose(f"Not {self._spoken(move.decision, move.bit)}: {objection}.")

    def hint(self, advice: Advice) -> str:
        words = f"The expert would choose {advice.move}: {advising.AdviseResult(advice).why}"
        if advice.within_noise:
            words += f" Within noise of each other are {text.listing(advice.close)}."
        for move in sorted((value.move for value in advice.values), key=len, reverse=True):
            words = words.replace(move, self._spoken(*parse_move(self.setup.definition.game, move)))
        return self.prose(words)

    # After the deal.

    def scores(self, board: Board) -> str:
        def name(seat: Seat) -> str:
            return f"{seat} {'(you)' if seat in self.people else label(self.setup.bots[seat])}"

        table = score_table(board.referee, name, self.style.with_faces)
        return f"{table}\n\n{secrets_told(board.game)}".rstrip()

    def review(self, review: Review, board: Board) -> str:
        whose = "your" if len(self.people) == 1 else f"seat {review.seat}'s"
        if not review.costly:
            return self.prose(f"The expert finds no cost beyond noise in {whose} choices.")
        lead_in = f"What {whose} costliest moves lost on average, in {advising.UNITS[review.stake]}. "
        lines = [self.prose(lead_in + "The expert judged from only what the seat knew.")]
        headings = [event.heading for event in board.events if isinstance(event, Line) for _ in event.moves]
        for made, move, better, cost in review.costly:
            swap = " in place of ".join(self._spoken(move.decision, bit) for bit in (move.bit, better))
            figure = text.quoted(cost * 100 if review.stake is Stake.MATCH else cost)
            lines.append(self._entry(headings[made], [f"{swap}: {figure}"]))
        return "\n".join(lines)

    def verdict(self, winners: list[Seat]) -> str:
        is_own = len(self.people) == 1 and self.people[0] in winners and len(winners) < self.setup.players
        return ending(self.setup, winners) + " You win!" * is_own
