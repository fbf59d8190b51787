"""The actions of a set-up's environments, and the layout of their observations."""

import math
from collections.abc import Sequence

from simcards.catalog.views import Decoder, FieldType, Kind
from simcards.compiler.frontend.intrinsics import BITS_AT_ONCE
from simcards.compiler.frontend.values import code_of
from simcards.engine import history
from simcards.engine.batching import MOST_ACTIONS, WAIT, Actions, Cell, Plan, Stretch
from simcards.engine.job import MAX_MOVES
from simcards.model.bits import each, position
from simcards.model.fields import layout
from simcards.model.places import hidden_places

WAIT_ENTRY = WAIT << history.KIND
HEADROOM = 2  # where deals vary in length, there is room for this many times the longest sample deal
LEAST_ROOM = 16  # and for this many moves, since a short deal may well be thrice another


def _stretches(members: Sequence[int]) -> tuple[Stretch, ...]:
    """Divides the members of a set into runs of neighbouring bits, each of which one store can write."""
    found: list[Stretch] = []
    for entry, bit in enumerate(map(position, members)):
        if not found or bit - found[-1].bit != entry - found[-1].entry or entry - found[-1].entry == BITS_AT_ONCE:
            found.append(Stretch(bit, entry))
    return tuple(found)


class Spaces:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder, self._players = decoder, decoder.subject.players
        game = decoder.subject.new_game()
        self._cards = decoder.pack.in_order(game.cards)
        self.cards = [decoder.pack.name(card) for card in self._cards]
        self.places = [
            f"{place.name} {owner}" if place.by_seat else place.name
            for place in hidden_places(decoder.game)
            for owner in place.owners(game)
        ]
        self._list_moves()
        self.layout: dict[str, slice] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.words = {name: list(field.words) for name, field in decoder.field_types.items() if field.words}
        self.plan = self._lay_out()

    def _list_moves(self) -> None:
        """Lists first the actions, then the chance moves, and last a `?` for each kind of decision."""
        actions, by_chance, unseen, kinds = list[int](), list[int](), [], []
        for number, kind in enumerate(self._decoder.game.decisions):
            moves = list(each(kind.any)) if kind.words else [*self._cards, self._decoder.pack.stop]
            entries = [number << history.KIND | position(move) for move in moves]
            unseen.append(number << history.KIND | history.UNSEEN_MOVE)
            if kind.chance:
                by_chance += entries
            else:
                kinds.append((number, len(actions), _stretches(moves)))
                actions += entries
        self.action_entries = [*actions, WAIT_ENTRY]
        self.actions = Actions(len(self.action_entries), tuple(kinds))
        self._move_entries = [*self.action_entries, *by_chance, *unseen]
        self.moves = [self._decoder.entries.get(entry, "wait") for entry in self._move_entries]

    def _part(self, name: str, *shape: int) -> int:
        """Adds a part at the end, and gives its start."""
        start = max((part.stop for part in self.layout.values()), default=0)
        self.layout[name], self.shapes[name] = slice(start, start + math.prod(shape)), shape
        return start

    def _members(self, field: FieldType) -> list[int]:
        """Lists the members of a field that is written as a set."""
        sizes = {Kind.SEATS: self._players, Kind.LARGE_NUMBER: self._decoder.pack.bits}
        return self._cards if field.kind is Kind.CARDS else [1 << bit for bit in range(sizes.get(field.kind, 0))]

    def _cell(self, name: str, field: FieldType) -> Cell:
        spec, members = layout(self._decoder.game).fields[name], self._members(field)
        values = self._players if spec.by_seat else spec.size or 1
        width = len(members) or 1
        start = self._part(f"fields.{name}", values, width)
        words = tuple(map(code_of, field.words))
        return Cell(name, bool(spec.size), values, start, width, _stretches(members), words)

    def _room_for_moves(self) -> int:
        """Says how many moves an observation holds. A deal needs no headroom if every sample had the same decisions in
        the same order, and emptied the hands.
        """
        deals, in_match = self._decoder.sample_deals, self._decoder.subject.in_match
        sequences = {tuple(game.decision for game in deal[:-1]) for deal in deals}
        longest = max(map(len, sequences), default=0)
        if len(sequences) == 1 and not in_match and not any(any(deal[-1].hands) for deal in deals):
            return longest
        if in_match and self._decoder.game._hands_vary:  # the samples are all first deals
            longest = max(longest, len(self._cards))
        return min(max(HEADROOM * longest, LEAST_ROOM), MAX_MOVES)

    def _lay_out(self) -> Plan:
        cards, room = len(self._cards), self._room_for_moves()
        sizes = dict.fromkeys(("hand", "dealt", "seen", "known"), cards)
        sizes |= {"sizes": len(self.places), "seat": 1, "moves_made": 1, "movers": room, "moves": room}
        starts = {name: self._part(name, size) for name, size in sizes.items()}
        cells = [self._cell(name, field) for name, field in self._decoder.field_types.items()]
        size = max(part.stop for part in self.layout.values())
        stretches = _stretches(self._cards)
        return Plan(self._players, size, cards, stretches, room, cells=tuple(cells), **starts)

    def tables(self) -> dict[str, list[int]]:
        """Gives the tables of a `Batch`."""
        card_entries, move_codes = [0] * self._decoder.pack.bits, [0] * MOST_ACTIONS
        for entry, card in enumerate(self._cards):
            card_entries[position(card)] = entry
        for code, entry in enumerate(self._move_entries, 1):
            move_codes[entry] = code
        return {"card_entries": card_entries, "move_codes": move_codes, "action_moves": self.action_entries}
