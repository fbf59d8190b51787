import simcards.plugin as sc
from simcards.rulebook.gooseberry import Gooseberry, goose

GEESE = {1: "the middle rank", 2: "alone in its suit", 3: "alone in its colour"}  # by the suits in the trick


@sc.narrator(Gooseberry, shows=())
class GooseberryNarrator(sc.TrickNarrator[Gooseberry]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.laid == 0:
            return "the Joker may be led only as its holder's last card"
        if hand & self.game.led:
            return super().objection(move, hand)
        return "the Joker must be played the first time that its holder cannot follow suit"

    def outcome(self, move: sc.Moves, before: Gooseberry) -> str | None:
        if before.decision == "give":
            return f"the Joker wins, and seat {before.turn} gives the trick to seat {self.game.turn}"
        return super().outcome(move, before)

    def trick(self) -> str:
        trick = self.game.trick
        return f"{sc.card_name(goose(trick))} is the goose, {GEESE[sc.count_suits(trick)]}"

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        told = f"own tricks {game.tricks[seat]} + 2 × {game.tricks[game.right(seat)]} on the right"
        if game.scores[seat] > game.raw[seat]:
            told += f" + {game.bonus} for the middle score"
        return told
