import simcards.plugin as sc
from simcards.rulebook.euchre import JACKS, PASS, Euchre


@sc.narrator(Euchre, shows=("trumps", "out"))
class EuchreNarrator(sc.TrickNarrator[Euchre]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        game = self.game
        if game.decision == "turn":
            return "the card turned up must be one of the four that were not dealt"
        if game.decision == "discard":
            return "the dealer must discard one of their dealt cards"
        if game.decision == "play":
            return self.must_follow()
        if move == PASS:
            return "with `stick`, the dealer may not pass twice"
        if game.passes < game.players:
            return "in the first round only the suit of the turned card may be called"
        return "in the second round the suit of the turned card may not be called"

    def must_follow(self) -> str:
        game = self.game
        holds = "trumps" if game.led == game.trumps else self.pack.suit_name(game.led)
        rule = f"a player must follow suit, and this one holds {holds}"
        left_bower = game.trumps & JACKS & ~game.right_bower
        return f"{rule} ({self.pack.name(left_bower)} is a trump)" if left_bower else rule

    def outcome(self, move: sc.Moves, before: Euchre) -> str | None:
        if self.game.decision == "discard":
            return f"the dealer must discard, to take up {self.pack.name(self.game.turned)}"
        return super().outcome(move, before)

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        if game.result == "no call":
            return "all passed twice"
        how = "went alone" if game.alone else "called"
        return f"seat {game.caller} {how}, and that side took {game.callers_tricks()} of the 5 tricks"
