"""Table talk: what players say to each other before their moves. It changes neither what is legal nor the score."""

from simcards.model.game import Game
from simcards.support.parsing import whole_number

LARGEST_REMARK = 2**24 - 1


class Talk(Game):
    """The base of a class that keeps what has been said. A game lists that class first among its own bases."""

    def hear(self, remark: int) -> None:
        """Takes in what the seat to move says, a number from 1 to 2**24 - 1. This is compiled, like a rule."""
        raise NotImplementedError

    def wording(self, remark: int) -> str:
        """A remark as a sentence, for a replay."""
        return str(remark)

    def remark_for(self, said: str) -> int:
        """The remark that a person in the seat to move means by what they type in `play`."""
        return whole_number("a remark", said, 1, LARGEST_REMARK)

    def how_to_talk(self) -> str:
        """What `play` tells a person about that."""
        return "Each remark has a number, as in `say 1`."
