"""The conversation of `play`: it shows each person their seat, reads what they type, and lets the bots move."""

import contextlib
import difflib
import sys
from collections.abc import Callable
from functools import cached_property

from simcards.analyses.advise.advice import STAND_IN, advice_on, distinct_moves
from simcards.analyses.play.board import Board, spoken, suit_groups
from simcards.analyses.play.review import Review, review_of
from simcards.analyses.play.screen import CLEAR_SCREEN, COMMANDS, Screen, Style, obeys_codes, sentence
from simcards.analyses.replay.redaction import Redacted
from simcards.catalog.referee import Move, pending_decision, snapshot
from simcards.catalog.setup import Setup
from simcards.model.bits import each
from simcards.model.decisions import Moves, Seat
from simcards.model.narration import Talk, narrator_of
from simcards.records.typed_moves import has_numbered_list, read_answer
from simcards.stepping.bot_query import BotQuery
from simcards.stepping.game_state import GameState
from simcards.support.errors import InputError

PROMPT = "> "
OTHER_NAMES = {"?": "help", "h": "help", "exit": "quit", "q": "quit", "u": "undo"}
SHOWING_AGAIN = ("history", "hand", "board", "score", "scores")
BLANK_LINES = 100  # hide a hand, on a terminal that cannot be cleared
LONGEST_LINE = 500


class QuitError(Exception):
    """The person has stopped, or their input has ended."""


def _input_without_editor(prompt: str) -> str:
    print(prompt, end="", flush=True)
    if line := sys.stdin.readline():
        return line
    raise EOFError


class Dialogue:
    """Plays on from a state. `save` is called whenever a person has changed the game, and before each wait for one."""

    def __init__(
        self, state: GameState, line_up: Setup, people: tuple[Seat, ...], save: Callable[[GameState], None]
    ) -> None:
        self.state = state
        self.line_up = line_up
        self.people = people
        self.screen = Screen(line_up, people, Style(line_up.pack, sys.stdout))
        self.reviews: list[Review] = []
        self._save = save
        self._is_typed = sys.stdin.isatty()
        self._shares_a_screen = self._is_typed and len(people) > 1
        self._deal_index = len(state.deals) - 1  # of the first deal whose end has not been told
        self._told = dict[Seat, int]()  # how many events of that deal each person has been shown
        self._at_keyboard: Seat | None = None  # whose secrets are on the screen
        self._remark = 0  # to go with the next move
        self._wants_review = False

    def run(self, *, has_seed: bool, review: bool) -> None:
        """Returns when the game is over, or when a person stops."""
        self._wants_review = review
        if self._is_typed:
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401 - gives `input` its history and editing keys
        self._show(self.screen.welcome(self.state.number if has_seed else None, isinstance(self.state.game, Talk)))
        try:
            while True:
                while self._deal_index < len(self.state.scores):
                    self._close_deal()
                if self.state.over:
                    return
                if self.state.turn in self.people:
                    self._take_turn(self.state.game.turn)
                else:
                    self.state = self.state.after(self._bots.move_in_game(self.state.referee, self.state.number))
        except QuitError:
            pass
        finally:
            self._hide_secrets()

    @cached_property
    def _bots(self) -> BotQuery:
        return BotQuery(self.line_up, games=1)

    @cached_property
    def _expert(self) -> BotQuery:
        return BotQuery(self.line_up.with_bots([STAND_IN]), games=1)

    def _board(self, seat: Seat) -> Board:
        return Board(self.state, self._deal_index, seat)

    # The keyboard and the screen.

    def _show(self, *texts: str) -> None:
        print(self.screen.style.painted("\n".join(texts)), flush=True)

    def _tell(self, words: str) -> None:
        self._show(self.screen.prose(sentence(words)))

    def _read(self, prompt: str) -> str:
        """Reads a line.

        People who share a keyboard get no line editor, whose history and clipboard would recall their secrets.
        """
        try:
            line = _input_without_editor(prompt) if self._shares_a_screen else input(prompt)
        except EOFError:
            print()
            raise QuitError from None
        line = "".join(filter(str.isprintable, " ".join(line[:LONGEST_LINE].split())))
        if not self._is_typed:
            print(line)
        return line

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

    def _show_news(self, board: Board) -> None:
        seat = board.seat
        if seat not in self._told:
            self._show("", self.screen.dealing(self._deal_index, board.game.dealer, seat))
        if news := board.events[self._told.get(seat, 0) :]:
            self._show(*(self.screen.event(event, seat) for event in news))
        self._told[seat] = len(board.events)

    # A person's turn.

    @property
    def _listed(self) -> list[Moves]:
        """The legal moves, with cards in the order of the hand."""
        game, moves = self.state.game, distinct_moves(self.state.referee)
        if pending_decision(game).words:
            return list(each(moves))
        pack = self.line_up.pack
        return [
            *(card for group in suit_groups(game) for card in pack.in_order(moves & group)),
            *each(moves & pack.stop),
        ]

    def _offer(self) -> str:
        return self.screen.offer(self.state.game.decision, self._listed, has_numbered_list(self.state.game))

    def _take_turn(self, seat: Seat) -> None:
        self._save(self.state)
        self._hand_over(seat)
        board = self._board(seat)
        self._show_news(board)
        self._show("", self.screen.board(board), self._offer())
        while not self._obey(self._read(PROMPT), seat):
            pass
        self._save(self.state)

    def _obey(self, line: str, seat: Seat) -> bool:
        """Acts on a line, and says whether the position is to be shown afresh.

        A move wins over a command of the same name, which then needs a `/` before it.
        """
        game, listed = self.state.game, self._listed
        if not line:
            return self._is_typed and (len(listed) > 1 or self._move([(game.decision, listed[0])], seat))
        try:
            moves = read_answer(game, line, listed)
        except InputError as error:
            return self._command(line, seat, error)
        return self._move(moves, seat)

    def _objection(self, state: GameState, move: Move) -> str | None:
        if len(state.scores) > self._deal_index or state.turn != move.seat:
            return "your turn ends before that move"
        objection = state.referee.objection(move)
        if objection and objection == narrator_of(state.game).objection(move.bit, state.game.hands[move.seat]):
            return Redacted(move.seat).objection(state.game, move.bit)  # the game's own words may tell a secret
        return objection

    def _move(self, moves: list[tuple[str, Moves]], seat: Seat) -> bool:
        """Makes all the moves, or none."""
        state, remark = self.state, self._remark
        for decision, bit in moves:
            move = state.referee.one_copy(Move(seat, decision, bit, remark=remark))
            if objection := self._objection(state, move):
                self._show(self.screen.refusal(move, objection))
                return False
            state, remark = state.after(move), 0
        self.state, self._remark = state, 0
        return True

    def _command(self, line: str, seat: Seat, as_a_move: InputError) -> bool:
        word, _, rest = line.removeprefix("/").partition(" ")
        command = OTHER_NAMES.get(word.lower(), word.lower())
        answers = {"help": self._help, "hint": self._hint, "rules": self.screen.rules}
        alone = "" if rest else command
        if alone == "quit":
            raise QuitError
        if alone == "undo":
            return self._undo(seat)
        if alone == "history":
            self._told.pop(seat, None)
        if alone in SHOWING_AGAIN:
            return True
        if command == "say":
            self._say(rest)
        elif alone in answers:
            self._show(answers[alone]())
        elif near := difflib.get_close_matches(command, [*COMMANDS, "help"], 1, cutoff=0.7):
            self._tell(f"did you mean `{near[0]}`?")
        else:
            print(sentence(str(as_a_move)), "`help` lists the commands.")
            self._show(self._offer())
        return False

    def _help(self) -> str:
        game = snapshot(self.state.game)
        example = spoken(type(game), game.decision, self._listed[0])
        return self.screen.help(example, game.how_to_talk() if isinstance(game, Talk) else None)

    def _hint(self) -> str:
        try:
            return self.screen.hint(advice_on(self.line_up.with_bots([STAND_IN]), self.state.referee))
        except InputError as error:
            return f"The expert cannot play this game: {error}"
        except KeyboardInterrupt:
            return "\nThe hint is called off, and the game goes on."

    def _undo(self, seat: Seat) -> bool:
        if all(move.seat != seat for move in self.state.choices([self.state.deal])):
            self._tell("you have made no move in this deal")
            return False
        state, move = self.state.before()
        while move.seat != seat:
            state, move = state.before()
        self.state, self._remark = state, 0
        self._told = {person: min(told, len(self._board(person).events)) for person, told in self._told.items()}
        with_talk = ", and what you said with it" if move.remark else ""
        self._tell(f"you take back {spoken(type(state.game), move.decision, move.bit)}{with_talk}")
        return True

    def _say(self, said: str) -> None:
        try:
            self._remark = self.state.remark_for(said)
        except InputError as error:
            self._tell(str(error))
            return
        self._show(self.screen.prose(f'With your move you will say: "{self.state.game.wording(self._remark)}"'))

    # The end of a deal.

    def _review(self, deal_index: int, board: Board) -> None:
        """Reviews each person's moves. If the expert cannot search this game, the game goes on without reviews."""
        try:
            for person in self.people:
                self.reviews.append(review_of(self._expert, self.state, deal_index, person))
                self._show("", self.screen.review(self.reviews[-1], board))
        except InputError as error:
            print(f"\nThe expert cannot review this game: {error}")
            self._wants_review = False

    def _close_deal(self) -> None:
        state, index = self.state, self._deal_index
        self._save(state)
        board = self._board(self.people[0] if self._at_keyboard is None else self._at_keyboard)
        self._hide_secrets()
        self._show_news(board)
        self._show("", self.screen.scores(board))
        if state.over and index + 1 == len(state.scores):
            self._show("", self.screen.verdict(state.referee.winners))
        self._deal_index, self._told = index + 1, {}
        if self._wants_review:
            self._review(index, board)
