"""Where the engine meets the searching bots. It is compiled once, for all games.

`look` is the only code here that reads the true game. What it passes on is the asker's hand, what is face up, and how
many cards each other holder has.
"""

from numba import cfunc, types

from simcards.engine import job as codes
from simcards.model import rng
from simcards.model.bits import lowest
from simcards.model.fields import MAX_SEATS
from simcards.model.game import MAX_DECISIONS
from simcards.search.layout import HOLDERS, JUST_SAMPLE, G, J, T
from simcards.search.playouts import flat_search, race
from simcards.search.raw import OPTIONS, Words, Work, count, jitted, narrow, words, workspace
from simcards.search.sampler import enter_world, prepare, sample
from simcards.search.tree import tree_search

SEARCH_WORDS = 1 << 32  # where, in the stream of random play, the keys of the searches' own streams begin


@jitted
def look(work: Work, game: Words, peeks: bool) -> None:
    view, keep = words(work.seen), words(work.keep)
    for slot in range(work.size):
        view[slot] = game[slot] & keep[slot]
    work.asker = game[G.turn]
    work.hand = game[G.hands + work.asker]
    hidden = 0
    for holder in range(HOLDERS):
        cards = game[G.hands + holder] if holder < MAX_SEATS else game[G.undealt]
        work.truth[holder] = cards if peeks else 0
        work.room[holder] = 0 if holder == work.asker else count(cards)
        work.lacks[holder] = view[G.lacks + holder] if holder < MAX_SEATS else 0
        hidden |= cards
    prepare(work, hidden & ~work.hand)


@jitted
def favourite(work: Work, legal: int) -> int:
    """Which of the moves the expert's guide would make."""
    table = words(work.table)
    sample(work, 0)
    enter_world(work)
    for cell in range(MAX_SEATS * MAX_DECISIONS):
        table[T.choosers + cell] = work.guide
    table[T.a], table[T.b], table[T.moves] = work.a, work.b, 0
    narrow(work, work.suggest)
    move = table[T.move]
    return count(legal & (move - 1)) if move & legal else 0


@jitted
def decide(work: Work, bot: int, legal: int, budget: int) -> int:
    choices, rest = count(legal), legal
    for choice in range(choices):
        work.moves[choice] = lowest(rest)
        rest ^= lowest(rest)
        work.tries[choice] = work.sums[choice] = work.points[choice] = work.point_squares[choice] = 0
    words(work.table)[T.asker] = work.asker
    for lane in range(work.width):
        words(work.wide_table)[T.asker * work.width + lane] = work.asker
    words(work.job)[J.plain] = bot != codes.EXPERT
    if bot == codes.EXPERT:
        return race(work, choices, budget, favourite(work, legal), work.infers)
    if bot == codes.ISMCTS:
        return tree_search(work, legal, choices, budget)
    if bot == JUST_SAMPLE:
        sample(work, 0)
        return 0
    return flat_search(work, choices, budget, bot == codes.PEEK)


def search(job: Words, table: Words, game: Words) -> int:
    work = workspace(job[J.workspace])
    a, b, index = table[T.a], table[T.b], SEARCH_WORDS + 2 * table[T.moves]
    work.a, work.b, work.drawn, work.fault = rng.word(a, b, index), rng.word(a, b, index + 1), 0, 0
    bot, legal = table[T.chooser] & codes.BOT_BITS, table[T.legal]
    for seat in range(MAX_SEATS):
        words(work.table)[T.plays + seat] = table[T.plays + seat]
    look(work, game, bot == codes.PEEK)
    move = lowest(legal) if work.fault else work.moves[decide(work, bot, legal, table[T.budget])]
    table[T.fault] = work.fault
    return move


def llvm_text() -> tuple[str, None]:
    """The search as LLVM text, with the entry point named `search`."""
    pointer = types.CPointer(types.int64)
    compiled = cfunc(types.int64(pointer, pointer, pointer), **OPTIONS)(search)
    return compiled.inspect_llvm().replace(compiled.native_name, "search"), None
