"""Elements, a game for a pack of five suits. Try `simcards replay elements --plugin examples/elements.py`."""

import simcards.plugin as sc

PACK = sc.Pack(
    suits={"T": "trees", "F": "fire", "E": "earth", "M": "metal", "W": "water"},
    ranks="1 2 3 4 5 6 7 8 9",
)


class Elements(sc.TrickGame):
    """The pack has five suits of nine cards: trees, fire, earth, metal and water. They form a ring in that order. In
    each trick the suit after the one that was led is trumps. Each player gets nine cards, and must follow suit.

    A trick scores 1. Each set of all five suits among the cards that a player has won scores `harmony` more.
    """

    name, title, credit = "elements", "Elements", "an example"
    player_counts = (3, 4, 5)
    pack = PACK
    harmony: int = sc.option(3, "points for each set of five suits", high=20)
    length: int = sc.match_deals(5)

    trumps: sc.Cards = sc.trumps()
    won: list[sc.Cards] = sc.cards_won()
    sets: list[int] = sc.by_seat(fact="sets of all five suits")

    measures = (sc.Measure("Harmony", "sets that a player wins", of="sets"),)

    def hand_size(self) -> int:
        return 9

    def score_range(self) -> tuple[int, int]:
        return 0, 9 + 9 * self.harmony

    def play(self, move: sc.Moves) -> None:
        if self.laid == 0:
            for place, suit in enumerate(PACK.suits):
                if move & suit:
                    self.trumps = PACK.suits[(place + 1) % 5]
        super().play(move)

    def tally(self) -> None:
        for seat in self.seats:
            self.sets[seat] = min(sc.count(self.won[seat] & suit) for suit in PACK.suits)

    def score(self, seat: sc.Seat) -> int:
        return self.tricks[seat] + self.harmony * self.sets[seat]
