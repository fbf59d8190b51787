"""Plays a deal's moves again in a sampled world, to see whether it fits and to give its secret fields their values.

`retrace` goes through the true deal once, and keeps only what the observer saw of it. The search then fills in the
cards that it did not see, and `replay_world` tries them. A *stage* is the game at its start, or after a move.
"""

from simcards.compiler.frontend.intrinsics import dump, single, struct_at, view_of
from simcards.engine.history import UNSEEN_MOVE, before_move, entry_for, indices_of, note_hands, note_move, slot_in
from simcards.engine.job import MOVE_BITS, TRACED_GAME, Job, Lane, Replay, Slots, card_events_of
from simcards.engine.kernel import Routine
from simcards.engine.move_helpers import copy, is_among_words, is_chance, noting_card_events, remember_word
from simcards.engine.outside_moves import count_events, history_of
from simcards.engine.parts import CodePart
from simcards.model import rng
from simcards.model.bits import count, shift_up
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.places import (
    BYTE,
    EVENT_SLOTS,
    HANDS,
    PLAYED,
    SEEN_BY,
    SOURCE,
    STOCK,
    TARGET,
    HiddenCards,
    cards_in,
    set_cards,
)
from simcards.model.steps import WORD_SLOTS, begin_deal


def _stage(replay: Replay, game: Game, number: int) -> int:
    return replay.stages + 8 * layout(game.__class__).size * number


def _legal(game: Game) -> Moves:
    return 0 if game.over else game.legal(game.hands[game.turn])


def _offer(lane: Lane, game: Game, legal: Moves) -> Moves:
    return legal if game.turn == lane.observer and not is_chance(game) else 0


def _card_event(lane: Lane, number: int) -> tuple[Cards, int, int, bool]:
    """Gives the cards of one of the lane's events, their source and target, and whether the observer sees them."""
    cards, code = card_events_of(lane)[EVENT_SLOTS * number], card_events_of(lane)[EVENT_SLOTS * number + 1]
    return cards, code >> SOURCE & BYTE, code >> TARGET & BYTE, code >> SEEN_BY + lane.observer & 1 != 0


def _add_event(replay: Replay, cards: Cards, source: int, target: int, is_seen: bool) -> None:
    event = replay.events
    replay.sources[event], replay.targets[event], replay.sizes[event] = source, target, count(cards)
    replay.is_seen[event], replay.event_cards[event] = is_seen, cards if is_seen else 0
    replay.events += 1


def _note_stage(replay: Replay, lane: Lane, game: Game, made: int, carried: int) -> None:
    """Notes the true game after so many moves. Its new events may carry the cards of the last `carried` of them."""
    for event in range(count_events(lane, game)):
        cards, source, target, is_seen = _card_event(lane, event)
        if is_seen or source != target:  # a card that is shown to others leaves no sign
            for number in range(made - 1, made - 1 - carried, -1):
                if replay.past_moves[number] == cards:
                    replay.carriers[number] = replay.carriers[number] or replay.events
                    break
            _add_event(replay, cards, source, target, is_seen)
    lane.events = 0
    replay.offers[made], replay.event_counts[made] = _offer(lane, game, _legal(game)), replay.events
    dump(game, _stage(replay, game, made))


def _as_dealt(replay: Replay, game: Game) -> Game:
    return single(game, replay.trace + 8 * TRACED_GAME)


def retrace(job: Job, lane: Lane, game: Game) -> None:
    replay, history = struct_at(Replay, lane.replay), history_of(lane)
    copy(_as_dealt(replay, game), game)
    lane.events = replay.events = replay.free_moves = 0
    for seat in game.seats:
        _add_event(replay, game.hands[seat], PLAYED, seat, seat == lane.observer)
    _add_event(replay, game.undealt, PLAYED, STOCK.number, False)
    note_hands(history, game)
    begin_deal(noting_card_events(lane, game))
    _note_stage(replay, lane, game, 0, 0)
    for number in range(replay.length):
        move = shift_up(1, struct_at(Slots, replay.trace).slots[number])
        replay.past_moves[number], replay.carriers[number] = move, 0
        before, carried = before_move(game, move, 0), 0 if is_among_words(game) else 1 + history.sealed
        noting_card_events(lane, game).play(move)
        note_move(history, game, before, move, card_events_of(lane), count_events(lane, game))
        _note_stage(replay, lane, game, number + 1, carried)
    for number in range(replay.length):
        is_seen = entry_for(history, number, lane.observer) & MOVE_BITS != UNSEEN_MOVE
        replay.seen_moves[number] = replay.past_moves[number] if is_seen else 0
        replay.free_moves += not (is_seen or replay.carriers[number])
    if not issubclass(game.__class__, HiddenCards):  # it notes no events, since its cards can only be laid face up
        for place in (HANDS, STOCK):
            for seat in place.owners(game):
                dealt = cards_in(_as_dealt(replay, game), place, seat)
                _add_event(replay, dealt & ~cards_in(game, place, seat), place.number + seat, PLAYED, True)


def _looks_alike(game: Game, other: Game) -> bool:
    """Says whether two games have the same public fields. `lacks` is left out, since it follows from the rest."""
    differences = 0
    for name, spec in layout(game.__class__).fields.items():
        if not (spec.secret or name == "lacks"):
            for index in indices_of(game, name):
                differences |= slot_in(game, name, index) ^ slot_in(other, name, index)
    return not differences


def _follow_events(replay: Replay, lane: Lane, game: Game) -> bool:
    """Says whether the lane's new events are the next ones that are expected."""
    agree = True
    for new in range(count_events(lane, game)):
        cards, source, target, is_seen = _card_event(lane, new)
        if agree and (is_seen or source != target):
            event = replay.followed
            expected = replay.event_cards[event], replay.sources[event], replay.targets[event], replay.is_seen[event]
            agree = (cards, source, target, is_seen) == expected
            replay.followed += 1
    lane.events = 0
    return agree


def replay_world(job: Job, lane: Lane, game: Game) -> None:
    """Plays the guessed deal until the observer could tell it from the true one, and leaves the number of tests that
    it `passed`. A world fits if it passes them all."""
    replay, free = struct_at(Replay, lane.replay), 0
    copy(_as_dealt(replay, game), game)
    for seat in game.seats:
        set_cards(game, HANDS, seat, replay.event_cards[seat])
    game.undealt = replay.event_cards[game.players]
    lane.events, replay.passed, replay.followed = 0, 0, game.players + 1
    for slot in range(WORD_SLOTS):
        lane.words[slot] = 0
    begin_deal(noting_card_events(lane, game))
    for number in range(replay.length + 1):
        agree = _follow_events(replay, lane, game) and replay.followed == replay.event_counts[number]
        if not (agree and _looks_alike(game, view_of(single(game, _stage(replay, game, number)), False))):
            return
        legal = _legal(game)
        if _offer(lane, game, legal) != replay.offers[number]:
            return
        replay.passed += 1
        move, carrier = replay.seen_moves[number], replay.carriers[number]
        if not move and legal:
            move = replay.event_cards[carrier] if carrier else rng.pick(legal, replay.luck[free])
            free += not carrier
        if number == replay.length or not move & legal:
            return
        replay.passed += 1
        replay.past_moves[number] = lane.move = move
        remember_word(job, lane, game)
        noting_card_events(lane, game).play(move)


REPLAYS = CodePart((Routine(retrace), Routine(replay_world)))
