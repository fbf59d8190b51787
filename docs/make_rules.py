"""Prints docs/rules.md, from the games' own descriptions. `make docs` runs it."""

import simcards

COMMON = """\
# Rules

This page is made from the games' modules by `make docs`. `simcards rules GAME` prints one game's part.

Gooseberry Fool, Bugami, Collusion and Mismatch were invented by David Parlett. The defaults follow his *Penguin Book of
Card Games*; his site is parlettgames.uk. Nogas follows a 2006 post on Yehuda's blog, jergames.blogspot.com. A
**Reading** is a point that the source leaves open, and how `simcards` settles it.

## In every game

- Seats are numbered from 0, clockwise. The next seat is on your left, and plays after you.
- A *deal* is one shuffle, played out and scored. A *match* is deals played until the game's end rule. Those who tie for
  a win share it.
- Seat 0 deals a single deal, and the first of a match. The deal then moves left, except in Nogas. Unless a game says
  otherwise, the player on the dealer's left leads first.
- A card is its rank, `2` to `9`, `T`, `J`, `Q`, `K` or `A`, and then its suit, `C`, `D`, `H` or `S`. The Ace is high.
  Clubs and spades are black. The Jokers are `X1` to `X4`. You may also type a hand as `SA SK`, `♠AK ♥T9` or
  `AK.T9.765.5432`, which lists spades, hearts, diamonds and clubs.
- In *plain tricks* any card may be led, and the others follow suit if they can. The highest card of the suit led wins,
  and its player leads next. There are no trumps.
- Players see their own hand and what has happened face up, and nothing else.
"""

if __name__ == "__main__":
    print(COMMON)
    print("\n\n".join(str(simcards.rules(game)) for game in simcards.games().table["name"]))
