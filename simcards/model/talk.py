"""Table talk: what bots say to each other before their moves. It changes neither what is legal nor the score."""

from simcards.model.game import Game


class Talk(Game):
    """The base of a class that keeps what has been said. A game lists that class first among its own bases."""

    def hear(self, remark: int) -> None:
        """Takes in what the seat to move says, a number from 1 to 2**24 - 1. This is compiled, like a rule."""
        raise NotImplementedError

    def wording(self, remark: int) -> str:
        """A remark as a sentence, for a replay."""
        return str(remark)
