"""An observation holds all that its seat knows, and nothing else."""

import random

import numpy as np
import pytest
from conftest import ALL_GAMES, OH_HELL, ROOT

import simcards

WIDE = ROOT / "tests" / "envs" / "wide_game.py"
SETUPS = [
    *((name, {}) for name in ALL_GAMES),
    ("hearts", {"rules": {"passing": "left"}}),
    ("oh-hell", {"plugins": OH_HELL, "players": 3}),
]


def named(names, flags):
    return sorted(name for name, flag in zip(names, flags, strict=True) if flag)


def decoded(env, observation):
    """By the layout that docs/library.md gives."""
    part = {name: observation[where].tolist() for name, where in env.layout.items()}
    made, room = part["moves_made"][0], len(part["moves"])
    ring = [number % room for number in range(max(made - room, 0), made)]
    found = {name: named(env.cards, part[name]) for name in ("hand", "dealt", "seen")}
    found["known"] = sorted((card, env.places[at - 1]) for card, at in zip(env.cards, part["known"], strict=True) if at)
    found["sizes"] = dict(zip(env.places, part["sizes"], strict=True))
    found["moves"] = [[part["movers"][at] - 1, env.moves[part["moves"][at] - 1]] for at in ring]
    return found | {"seat": part["seat"][0]}


def by_place(places):
    flat = {}
    for name, held in places.items():
        is_by_seat = isinstance(held, list) and held and not isinstance(held[0], str)
        flat |= {f"{name} {seat}": one for seat, one in enumerate(held)} if is_by_seat else {name: held}
    return flat


def as_viewed(view):
    found = {name: sorted(getattr(view, name)) for name in ("hand", "dealt", "seen")}
    elsewhere = {place: cards for place, cards in by_place(view.known).items() if place != f"hands {view.seat}"}
    found["known"] = sorted((card, place) for place, cards in elsewhere.items() for card in cards)
    return found | {"sizes": by_place(view.sizes), "moves": view.moves, "seat": view.seat}


def entries_of(env, name, value, size):
    """Of one value of a field."""
    if isinstance(value, list):
        return [int(member in value) for member in (env.cards if size == len(env.cards) else range(size))]
    if name in env.words:
        return [0 if value is None else env.words[name].index(value) + 1]
    return [value] if size == 1 else [value >> bit & 1 for bit in range(size)]


def assert_fields_agree(env, observation, view):
    assert {f"fields.{name}" for name in view.fields} == {name for name in env.layout if "." in name}
    for name, value in view.fields.items():
        entries = observation[env.layout[f"fields.{name}"]].reshape(env.shapes[f"fields.{name}"][0], -1).tolist()
        values = value if len(entries) > 1 else [value]
        assert entries == [entries_of(env, name, one, len(entries[0])) for one in values], name


@pytest.mark.slow
@pytest.mark.parametrize(("name", "flags"), [*SETUPS, ("bugami", {"players": 5}), ("wide", {"plugins": WIDE})])
def test_it_says_what_the_view_says(name, flags):
    env, luck = simcards.envs.aec(name, seed=6, **flags), random.Random(1)
    for start in range(2):
        env.reset()
        deal = simcards.deal(name, seed=6, start=start, **flags)
        while not deal.over:
            assert env.agent_selection == f"player_{deal.turn}"
            for seat in {deal.turn, luck.randrange(deal.players)}:
                observed, view = env.observe(f"player_{seat}"), deal.view(seat)
                assert decoded(env, observed["observation"]) == as_viewed(view)
                assert_fields_agree(env, observed["observation"], view)
                assert named(env.actions, observed["action_mask"]) == sorted(view.legal_moves)
            move = luck.choice(deal.legal_moves)
            deal.push(move)
            env.step(env.actions.index(move))
        assert all(env.terminations.values())
        assert [abs(reward) for reward in env.rewards.values()] == [abs(score) for score in deal.scores]


def knowledge(name, flags, hands, moves, seat):
    """A seat's observation and view after these moves; None if they are not legal with these hands."""
    flags = {**flags, "hands": dict(enumerate(hands)), "seed": 0}
    env, deal = simcards.envs.aec(name, **flags), simcards.deal(name, **flags)
    env.reset()
    for move in moves:
        if move not in deal.legal_moves:
            return None
        deal.push(move)
        env.step(env.actions.index(move))
    return env.observe(f"player_{seat}")["observation"].tolist(), deal.view(seat)


def swapped(hands, one, other):
    return [[{one: other, other: one}.get(card, card) for card in hand] for hand in hands]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "flags"), SETUPS)
def test_swapping_hidden_cards_changes_nothing(name, flags):
    luck, compared = random.Random(2), 0
    for start in range(12):
        hands = simcards.deal(name, start=start, **flags).record()["hands"]
        deal, moves = simcards.deal(name, hands=dict(enumerate(hands)), **flags), []
        for _ in range(luck.randrange(len(hands[0]) * 3 // 2)):
            if not deal.over:
                moves.append(luck.choice(deal.legal_moves))
                deal.push(moves[-1])
        seat, first, second = (luck.sample(range(deal.players), deal.players) * 2)[:3]
        view = deal.view(seat)
        seen = {*view.dealt, *view.seen, *(move.rpartition(":")[2] for _, move in view.moves)}
        # With two players, a card is swapped with one that was not dealt and has not been drawn.
        stock = [card for card in deal.record().get("undealt", []) if card not in str(deal.record()["moves"])]
        hidden = [[card for card in cards if card not in seen] for cards in (hands[first], hands[second] + stock)]
        if deal.over or not all(hidden):
            continue
        one, other = map(luck.choice, hidden)
        renamed = [move.replace(one, other) if one in move else move.replace(other, one) for move in moves]
        found = knowledge(name, flags, swapped(hands, one, other), renamed, seat)
        if found is not None and found[1].moves == view.moves and found[1].turn == view.turn:
            compared += 1
            assert found == knowledge(name, flags, hands, moves, seat)
            theirs = [
                knowledge(name, flags, *game, first) for game in ((hands, moves), (swapped(hands, one, other), renamed))
            ]
            assert one == other or theirs[0][0] != theirs[1][0]
    assert compared >= 3


def test_a_sealed_bid_is_not_in_the_others_observations():
    hands = simcards.deal("bugami").record()["hands"]
    found = [[knowledge("bugami", {}, hands, [bid], seat)[0] for bid in ("bid:H", "bid:misere")] for seat in range(4)]
    assert [one == other for one, other in found] == [True, False, True, True]


def test_a_field_without_an_annotation_is_read_by_its_values():
    deal = simcards.deal("wide", plugins=WIDE)
    deal.push(card := deal.legal_moves[0])
    assert deal.view().fields["unannotated_cards"] == [card]


def test_a_long_deal_keeps_its_latest_moves():
    env = simcards.envs.aec("crazy-eights", players=2, seed=0)
    room, longest = env.shapes["moves"][0], 0
    for start in range(12):
        env.reset()
        deal = simcards.deal("crazy-eights", players=2, start=start)
        while not deal.over:
            view = deal.view()
            env.step(env.actions.index(deal.legal_moves[-1]))
            deal.push(deal.legal_moves[-1])
        longest = max(longest, len(view.moves))
        observation = env.observe("player_0")["observation"]
        assert decoded(env, observation)["moves"] == deal.view(0).moves[-room:]
        assert observation.dtype == np.int16
    assert longest > 40
