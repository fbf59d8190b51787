import simcards.plugin as sc
from simcards.rulebook.crazy_eights import CrazyEights


@sc.narrator(CrazyEights, shows=())
class CrazyEightsNarrator(sc.Narrator[CrazyEights]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.decision == "play":
            return "a card must be an eight, or have the suit or the rank that is due"
        if self.game.decision == "turn":
            return "the card turned up must be one of the stock, and no eight"
        return "that card is not in the stock"

    def outcome(self, move: sc.Moves, before: CrazyEights) -> str | None:
        game = self.game
        if game.over:
            return "the stock is empty, and nobody can play" if game.blocked else f"seat {before.turn} is out"
        if game.decision == "suit":
            return None
        skipped, notes = before.turn if before.decision == "draw" else game.left(before.turn), []
        while skipped != game.turn:
            notes.append(f"seat {skipped} cannot play")
            skipped = game.left(skipped)
        keeps_drawing = game.decision == before.decision == "draw"
        return None if keeps_drawing else "; ".join(notes)

    def score(self, seat: sc.Seat) -> str:
        left = " ".join(sc.card_names(self.game.hands[seat]))
        return f"holds {left}" if left else "out of cards"
