"""Draws the worlds of `expert`, by rejection sampling.

A world is accepted in proportion to how likely the policy finds the others' moves in it, as in policy-based inference
(Rebstock and others, 2019). The others may not play as the policy does, so the likelihood has a heavy tail and a floor
in place of the softmax, and never rules a world out.
"""

from simcards.engine.job import LANE, SNAPSHOT_GAME
from simcards.engine.policy_state import LOGIT_BITS
from simcards.model.fields import MAX_SEATS
from simcards.model.steps import HEARD_SLOTS, WORD_SLOTS
from simcards.model.strategy import CERTAIN
from simcards.search.guided import consult_policy, copy_world, load_worlds, logit_gap, sample_into
from simcards.search.jitting import game_at, halted, random_index, set_in_lane, snapshot_at, wide_worlds
from simcards.search.workspace import BATCH, PROPOSALS, Address, Slots, Workspace

LOGIT = 1 << LOGIT_BITS
WORD_HALF_WIDTH, CARD_HALF_WIDTH = 2 * LOGIT, 6 * LOGIT  # a move whose logit trails the best by this is half as likely
LEAST_LIKELIHOOD = CERTAIN // 12  # of all of one seat's moves together
MOST_REJECTED = 200  # worlds in a row; the next is taken as it comes


def show_policy(work: Workspace, game: Address, words: Slots, slots: int) -> None:
    """Has the lanes enter their worlds in this game, with so many slots of these words."""
    work.job.seen = game
    for slot in range(WORD_SLOTS):
        work.job.words_seen[slot] = words[slot] if slot < slots else 0


def score_past(work: Workspace, address: Address, loaded: int) -> bool:
    """Has the policy score a clue's position, with the cards played since then back in the hands of the loaded worlds.
    A past that is put together like this may break a plugin's rules, so this says whether all went well."""
    load_worlds(work, loaded)
    for lane in range(work.width):
        for seat in range(work.players):
            wide_worlds(work)[seat * work.width + lane] |= snapshot_at(address).plays[seat]
    consult_policy(work)
    is_sound, work.job.failed_check = work.job.failed_check == 0, 0
    for lane in range(work.width):
        set_in_lane(work, LANE.fault, lane, 0)
    return is_sound


def note_likelihood(work: Workspace, address: Address, lane: int) -> None:
    """Takes a clue's move into the likelihood of a lane's world."""
    then, world = game_at(address + 8 * SNAPSHOT_GAME), work.lane_worlds[lane]
    half_width = CARD_HALF_WIDTH if then.decision == work.play_word else WORD_HALF_WIDTH
    trailing = logit_gap(work, lane, snapshot_at(address).move) / half_width
    place = world * MAX_SEATS + then.turn
    before = work.seat_likelihoods[place]
    work.seat_likelihoods[place] = max(int(before / (1 + trailing * trailing)), LEAST_LIKELIHOOD)
    work.likelihoods[world] = work.likelihoods[world] * work.seat_likelihoods[place] // before


def weigh_loaded(work: Workspace, address: Address, loaded: int) -> None:
    """Weighs the loaded worlds by a clue. A failure stops all lanes, so then each world is tried by itself."""
    work.effort += loaded
    if score_past(work, address, loaded):
        for lane in range(loaded):
            note_likelihood(work, address, lane)
        return
    for lane in range(loaded):
        work.lane_worlds[0] = work.lane_worlds[lane]
        if score_past(work, address, 1):
            note_likelihood(work, address, 0)


def weigh_by_clue(work: Workspace, address: Address, first: int) -> None:
    """Weighs those of the proposals from `first` on that are not yet rejected."""
    then = address + 8 * SNAPSHOT_GAME
    seat, loaded = game_at(then).turn, 0
    show_policy(work, then, snapshot_at(address).words, HEARD_SLOTS)
    for world in range(first, first + PROPOSALS):
        is_alive = work.likelihoods[world] > work.thresholds[world]
        if is_alive and work.seat_likelihoods[world * MAX_SEATS + seat] > LEAST_LIKELIHOOD:
            work.lane_worlds[loaded] = world
            loaded += 1
        if loaded == work.width or (loaded and world == first + PROPOSALS - 1):
            weigh_loaded(work, address, loaded)
            loaded = 0


def propose_worlds(work: Workspace) -> None:
    """Samples PROPOSALS worlds, and queues each with a chance that is the product of the seats' likelihoods."""
    first, present = work.queued, work.job.seen
    for world in range(first, first + PROPOSALS):
        sample_into(work, world, 0)
        work.thresholds[world], work.likelihoods[world] = random_index(work, CERTAIN), CERTAIN
        for seat in range(work.players):
            work.seat_likelihoods[world * MAX_SEATS + seat] = CERTAIN
    for number in range(0 if halted(work) else work.clue_count):
        weigh_by_clue(work, work.clues + 8 * (SNAPSHOT_GAME + work.game_slots) * number, first)
    show_policy(work, present, work.known_words, WORD_SLOTS)
    for world in range(first, first + PROPOSALS):
        work.rejected += 1
        if work.likelihoods[world] > work.thresholds[world] or work.rejected > MOST_REJECTED:
            copy_world(work, world, work.queued)
            work.queued, work.rejected = work.queued + 1, 0


def next_worlds(work: Workspace) -> None:
    """Puts BATCH new worlds at the head of the queue. A game's own `plausibility` takes the place of the policy's
    likelihood."""
    for world in range(BATCH, work.queued):
        copy_world(work, world, world - BATCH)
    work.queued = max(work.queued - BATCH, 0)
    while work.queued < BATCH and not halted(work):
        if work.infers or work.peeks or not work.clue_count:
            sample_into(work, work.queued, work.infers)
            work.queued += 1
        else:
            propose_worlds(work)
