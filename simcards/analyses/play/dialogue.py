"""The conversation of `play`: it shows each person their seat, reads what they type, and lets the bots move."""

import contextlib
import difflib
import sys
from collections.abc import Callable
from functools import cached_property

from simcards.analyses.advise.advice import STAND_IN, advice_on, distinct_moves
from simcards.analyses.advise.reasons import find_reasons
from simcards.analyses.play.board import spoken, suit_groups
from simcards.analyses.play.chronicle import Chronicle, Telling
from simcards.analyses.play.review import Review, Reviewer
from simcards.analyses.play.screen import COMMANDS, Screen, sentence
from simcards.analyses.play.style import CLEAR_SCREEN, Style, obeys_codes
from simcards.analyses.replay.redaction import Seated
from simcards.catalog.referee import Move, snapshot
from simcards.model.bits import each
from simcards.model.decisions import STOP, Moves, Seat
from simcards.model.game import decision_named
from simcards.model.talk import Talk
from simcards.records.typed_moves import has_numbered_list, read_answer
from simcards.stepping.in_hand import GameInHand
from simcards.support.errors import InputError

PROMPT = "> "
OTHER_NAMES = {"?": "help", "h": "help", "exit": "quit", "q": "quit", "u": "undo"}
SHOWING_AGAIN = ("hand", "board", "score", "scores")
BLANK_LINES = 100  # hide a hand, on a terminal that cannot be cleared
LONGEST_LINE = 500


class QuitError(Exception):
    """The person has stopped, or their input has ended."""


class Dialogue:
    """`save` is called whenever a person has changed the game, and before each wait for them."""

    def __init__(self, game: GameInHand, people: tuple[Seat, ...], save: Callable[[], None], *, review: bool) -> None:
        self.game, self.people, self._save, self._wants_review = game, people, save, review
        self.screen = Screen(game.setup, people, Style.of(game.setup.pack, sys.stdout))
        self.reviews: list[tuple[int, Review]] = []  # each with the place of its deal
        self._chronicle = Chronicle(game)
        self._is_typed = sys.stdin is not None and sys.stdin.isatty()
        self._closed = len(game.deals) - 1  # the deals whose end has been told
        self._told = dict[Seat, int]()  # how many events of this deal each person has been shown
        self._at_keyboard: Seat | None = None  # whose secrets are on the screen
        self._remark = 0  # to go with the next move

    def run(self, *, has_seed: bool) -> None:
        """Until the game is over, or a QuitError."""
        if self._is_typed:
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401 - gives `input` its history and editing keys
        self._show(self.screen.welcome(self.game.number if has_seed else None, self._talk is not None))
        while True:
            while self._closed < len(self.game.scores):
                self._close_deal()
            if self.game.over:
                return
            if self.game.turn in self.people:
                self._take_turn(self.game.referee.game.turn)
            else:
                self.game.bot_move()

    # The keyboard and the screen.

    def _show(self, *texts: str) -> None:
        print(self.screen.style.painted("\n".join(texts)), flush=True)

    def _tell(self, words: str) -> None:
        self._show(self.screen.prose(sentence(words)))

    def _read(self, prompt: str) -> str:
        try:
            line = "" if sys.stdin is None else input(prompt)
        except EOFError:
            print()
            raise QuitError from None
        line = "".join(filter(str.isprintable, " ".join(line[:LONGEST_LINE].split())))
        if not self._is_typed:
            print(line)
        return line

    @property
    def _shares_a_screen(self) -> bool:
        return self._is_typed and len(self.people) > 1

    def _hide_secrets(self) -> None:
        if self._shares_a_screen and self._at_keyboard is not None:
            print(CLEAR_SCREEN if obeys_codes(sys.stdout) else "\n" * BLANK_LINES, end="", flush=True)
        self._at_keyboard = None

    def _hand_over(self, seat: Seat) -> None:
        if seat == self._at_keyboard:
            return
        self._hide_secrets()
        if self._shares_a_screen:
            if self._read(f"\nPass the keyboard to seat {seat}, who then presses Enter. ").lower() in ("quit", "exit"):
                raise QuitError
        elif len(self.people) > 1:
            self._show("", f"It is the turn of seat {seat}.")
        self._at_keyboard = seat

    def _show_news(self, telling: Telling, place: int) -> None:
        seat = telling.board.seat
        if seat not in self._told:
            self._show("", self.screen.dealing(place, telling.board.dealer, seat))
        if news := telling.events[self._told.get(seat, 0) :]:
            self._show(*(self.screen.event(event, seat) for event in news))
        self._told[seat] = len(telling.events)

    # A person's turn.

    @property
    def _talk(self) -> Talk | None:
        game = self.game.referee.game
        return snapshot(game) if isinstance(game, Talk) else None  # type: ignore[return-value]

    @property
    def _listed(self) -> list[Moves]:
        """The legal moves, with cards in the order of the hand."""
        game, moves = self.game.referee.game, distinct_moves(self.game.referee)
        if decision_named(type(game), game.decision).words:
            return list(each(moves))
        pack = self.game.setup.pack
        return [*(card for group in suit_groups(game) for card in pack.in_order(moves & group)), *each(moves & STOP)]

    def _offer(self) -> str:
        game = self.game.referee.game
        return self.screen.offer(game.decision, self._listed, has_numbered_list(game))

    def _take_turn(self, seat: Seat) -> None:
        self._save()
        self._hand_over(seat)
        telling = self._chronicle.telling(self._closed, seat)
        self._show_news(telling, self._closed)
        self._show("", self.screen.board(telling.board, telling.open_line, telling.standing_remarks), self._offer())
        while not self._obey(self._read(PROMPT), seat):
            pass
        self._save()

    def _obey(self, line: str, seat: Seat) -> bool:
        """Gives whether the position is to be shown afresh. A move wins over a command of the same name, which then
        needs a `/` before it."""
        game, listed = self.game.referee.game, self._listed
        if not line:
            return self._is_typed and (len(listed) > 1 or self._move([(game.decision, listed[0])], seat))
        try:
            moves = read_answer(game, line, listed)
        except InputError as error:
            return self._command(line, seat, error)
        return self._move(moves, seat)

    def _objection(self, game: GameInHand, move: Move) -> str | None:
        referee = game.referee
        if len(game.scores) > self._closed or game.turn != move.seat:
            return "your turn ends before that move"
        objection = referee.objection(move)
        if objection and objection == referee.game.objection(move.bit, referee.game.hands[move.seat]):
            return Seated(move.seat).objection(referee.game, move.bit)
        return objection

    def _move(self, moves: list[tuple[str, Moves]], seat: Seat) -> bool:
        """Makes all the moves, or none."""
        trial, made = self.game.copy(), list[Move]()
        for decision, bit in moves:
            move = trial.referee.one_copy(Move(seat, decision, bit, remark=0 if made else self._remark))
            if objection := self._objection(trial, move):
                self._show(self.screen.refusal(move, objection))
                return False
            trial.make(move)
            made.append(move)
        for move in made:
            self.game.make(move)
        self._remark = 0
        return True

    def _command(self, line: str, seat: Seat, as_a_move: InputError) -> bool:
        word, _, rest = line.removeprefix("/").partition(" ")
        command = OTHER_NAMES.get(word.lower(), word.lower())
        if command == "quit" and not rest:
            raise QuitError
        if command == "undo" and not rest:
            return self._undo(seat)
        if command == "history" and not rest:
            self._told.pop(seat, None)
            return True
        if command in SHOWING_AGAIN and not rest:
            return True
        answers = {"help": self._help, "hint": self._hint, "rules": self.screen.rules}
        if command == "say":
            self._say(rest)
        elif command in answers and not rest:
            self._show(answers[command]())
        elif near := difflib.get_close_matches(command, [*COMMANDS, "help"], 1, cutoff=0.7):
            self._tell(f"did you mean `{near[0]}`?")
        else:
            print(sentence(str(as_a_move)), "`help` lists the commands.")
            self._show(self._offer())
        return False

    def _help(self) -> str:
        game, talk = self.game.referee.game, self._talk
        example = spoken(type(game), game.decision, self._listed[0])
        return self.screen.help(example, has_numbered_list(game), talk.how_to_talk() if talk else None)

    def _hint(self) -> str:
        try:
            advice = advice_on(self.game.setup.with_bots([STAND_IN]), self.game.referee)
            return self.screen.hint(advice, find_reasons(advice))
        except InputError as error:
            return f"The expert cannot play this game: {error}"
        except KeyboardInterrupt:
            return "\nThe hint is called off, and the game goes on."

    def _undo(self, seat: Seat) -> bool:
        game = self.game.referee.game
        own = [move for move in self.game.deals[-1].moves if move.seat == seat]
        if all(decision_named(type(game), move.decision).chance for move in own):
            self._tell("you have made no move in this deal")
            return False
        while (move := self.game.pop()).seat != seat:
            pass
        self._remark = 0
        self._told = {
            person: min(told, len(self._chronicle.telling(self._closed, person).events))
            for person, told in self._told.items()
        }
        with_talk = ", and what you said with it" if move.remark else ""
        self._tell(f"you take back {spoken(type(game), move.decision, move.bit)}{with_talk}")
        return True

    def _say(self, said: str) -> None:
        try:
            self._remark = self.game.remark_for(said)
        except InputError as error:
            self._tell(str(error))
            return
        wording = self.game.referee.game.wording(self._remark)
        self._show(self.screen.prose(f'With your move you will say: "{wording}"'))
        if len(self.people) == 1 and not self._has_talking_bots and (talkers := self._talkers):
            self._tell(f"none of these bots talks. For some that do, play with --bots {next(iter(talkers.values()))}")

    @property
    def _talkers(self) -> dict[int, str]:
        """The game's bots that talk, by their numbers."""
        return {number: bot.name for number, bot in self.game.setup.definition.numbered_bots if bot.talk}

    @property
    def _has_talking_bots(self) -> bool:
        return any(chooser.bot in self._talkers for player in self.game.setup.seated for chooser in player.choosers)

    # The end of a deal.

    @cached_property
    def _reviewer(self) -> Reviewer | None:
        try:
            return Reviewer(self.game.setup)
        except InputError as error:
            print(f"The expert cannot review this game: {error}")
            return None

    def _close_deal(self) -> None:
        self._save()
        place, seat = self._closed, self.people[0] if self._at_keyboard is None else self._at_keyboard
        self._hide_secrets()
        telling = self._chronicle.telling(place, seat)
        self._show_news(telling, place)
        self._show("", self.screen.scores(telling.scorings))
        if self.game.over and place + 1 == len(self.game.scores):
            self._show("", self.screen.verdict(self.game.referee.winners or telling.winners))
        self._closed, self._told = place + 1, {}
        for person in self.people:
            if self._wants_review and self._reviewer:
                review = self._reviewer.review(self._chronicle.start_of(place), self.game.deals[place], person)
                self.reviews.append((place, review))
                if review.choices:
                    self._show("", self.screen.review(review, telling.headings))
