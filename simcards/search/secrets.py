"""Keeps the secret fields of replayed worlds, and gives them to the games that play those worlds out.

`work.secrets` has a row for each world that is waiting. It holds the secret fields, and then each seat's sealed words.
"""

from simcards.engine.job import LANE, Lane
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game
from simcards.model.steps import HEARD_SLOTS
from simcards.search.jitting import slots_at
from simcards.search.workspace import LATEST, Slots, Workspace


def row_of(work: Workspace, world: int) -> Slots:
    return slots_at(work.secrets + 8 * (work.secret_count + MAX_SEATS) * world)


def keep_secrets(work: Workspace, game: Game, lane: Lane) -> None:
    """Takes a scalar game's secrets for those of the latest world."""
    row = row_of(work, LATEST)
    for number in range(work.secret_count):
        row[number] = slots_at(game)[work.secret_slots[number]]
    for seat in range(work.players):
        row[work.secret_count + seat] = lane.words[HEARD_SLOTS + seat]


def copy_secrets(work: Workspace, source: int, target: int) -> None:
    if work.secret_count:
        for slot in range(work.secret_count + work.players):
            row_of(work, target)[slot] = row_of(work, source)[slot]


def give_secrets(work: Workspace, world: int, games: Slots, lanes: Slots, width: int, lane: int) -> None:
    """Sets a world's secrets in one lane of a kernel, which has just entered that world."""
    if work.secret_count:
        row = row_of(work, world)
        for number in range(work.secret_count):
            games[work.secret_slots[number] * width + lane] = row[number]
        for seat in range(work.players):
            lanes[(LANE.words + HEARD_SLOTS + seat) * width + lane] = row[work.secret_count + seat]
