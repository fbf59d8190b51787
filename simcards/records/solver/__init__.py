"""Finds a whole deal that fits a position, in which most cards are not given.

The solver knows no game. It learns what is possible only by playing the moves on the game's own rules. Any deal that
fits will do, since an honest bot gives the same answer in all of them.

The *clues* are all that the position tells: the given hands, the moves, and the cards that the asker saw (`clues`).

Where cards only ever go onto the table, an *outline* is enough. The moves are played with each hand holding just its
known cards, which shows what the hand lacks, and the searches' sampler deals the rest (`outlines`).

Where cards move out of sight, the solver works in three steps.

1. It deals a *blank* in place of each unknown card. Rules carry a blank from place to place like any card, but it has
   no suit or rank. A deal with blanks, and with the moves read so far, is a *draft* (`blanks`, `drafts`).
2. It adds the moves one by one. When a move names a new card, some blank must have been that card. The solver names a
   blank so, and plays the draft again from the start. One such pass is a *trail*. It finds the first move that is
   illegal, what each blank cannot be, and what the asker has seen (`tracing`). If an unseen move takes one of several
   known cards, nobody knows which are left, so a *veil* turns them all back into blanks. A rule that picks cards by
   suit or rank passes over blanks, so cards that it brought to light are found by trying them (`sightings`).
3. It gives the remaining cards to the remaining blanks, and swaps cards until every move is legal and the asker sees
   just what it saw in the draft (`completion`).

A position can often be read in several ways, such as with a hand as dealt or as it is now. `retracing` tries each.
"""
