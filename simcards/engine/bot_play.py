"""Playing a deal out with any bots, habits and talk, and with a log."""

from simcards.compiler.unsafe import anywhere, call, for_players, view_of, width
from simcards.engine import job as codes
from simcards.engine.job import Job, Lane
from simcards.engine.playing import check_turn, fail, log, random_word
from simcards.model import rng
from simcards.model.bits import count, lowest, position
from simcards.model.game import MAX_DECISIONS, Game, Moves, make_move


def decision_number(game: Game) -> int:
    return sum(number for number, kind in enumerate(game.decisions) if game.decision == kind.name)


def chooser_to_move(lane: Lane, game: Game) -> int:
    chooser = 0
    for number, kind in enumerate(game.decisions):
        if not kind.chance and game.decision == kind.name:
            for seat in game.seats:
                if game.turn == seat:
                    chooser = lane.choosers[seat * MAX_DECISIONS + number]
    return chooser


def allowed_by_habits(lane: Lane, view: Game, hand: int, legal: Moves, chooser: int) -> Moves:
    for number, habit in enumerate(lane.edition.habits):
        if chooser >> codes.HABIT_SHIFT + number & 1:
            legal = habit.rule(view, hand, legal) & legal or legal
    return legal


def talk(lane: Lane, game: Game, hand: int, chooser: int) -> int:
    remark = 0
    for number, _, speak in lane.edition.numbered_bots:
        if speak is not None and chooser & (codes.BOT_BITS | codes.MUTE) == number:
            remark = speak(view_of(game, False), hand) & 0xFFFFFF
    if remark:
        game.hear(remark)
    return remark


def choose(job: Job, lane: Lane, game: Game, hand: int, legal: Moves, chooser: int) -> Moves:
    """The move of whichever bot is to decide."""
    view, bot = view_of(game, chooser & codes.MUTE), chooser & codes.BOT_BITS
    allowed = allowed_by_habits(lane, view, hand, legal, chooser)
    move = allowed
    if width() == 1:
        lane.legal = allowed
    if allowed != lowest(allowed):
        if bot == 0:
            move = rng.pick(allowed, game.luck)
        for number, rule, _ in lane.edition.numbered_bots:
            if bot == number:
                move = rule(view, hand, allowed)
        if width() == 1 and bot >= codes.MC:
            lane.chooser = chooser
            lane.budget = job.budgets[game.turn * MAX_DECISIONS + decision_number(game)]
            move = call(job.search, job, lane, game)
        if lane.edition.checked and (move != lowest(move) or not move & legal):
            lane.culprit = game.turn
            fail(lane, game, codes.ILLEGAL_MOVE)
        elif lane.edition.habits and not move & allowed:  # the bot ignored its habit
            move = rng.pick(allowed, game.luck)
    return move


def next_move(job: Job, lane: Lane, game: Game) -> None:
    """Leaves in `lane.move` what the seat to move decides, after letting it speak."""
    hand, chooser = game.hands[game.turn], chooser_to_move(lane, game)
    legal = game.legal(hand)
    check_turn(lane, game, legal)
    if chooser == 0 or chooser > codes.BOT_BITS or lane.edition.bots_use_luck:
        game.luck = random_word(lane, game, lane.moves)
    remark = talk(lane, game, hand, chooser)
    if not lane.edition.checked or not game.over:
        lane.move = choose(job, lane, game, hand, legal, chooser)
    if job.log:
        entry = position(lane.move) & 63 | game.turn << codes.LOG_SEAT | count(legal) << codes.LOG_CHOICES
        log(job, lane, entry | remark << codes.LOG_REMARK)


def play_with_bots(job: Job, lane: Lane, game: Game) -> None:
    """In lanes, the usual number of players gets a faster copy of the code, if there can be many more."""
    if width() > 1 and max(game.player_counts) > game.default_players + 1 and game.players == game.default_players:
        bots_deal(job, lane, for_players(game, game.default_players))
    else:
        bots_deal(job, lane, game)


def bots_deal(job: Job, lane: Lane, game: Game) -> None:
    """Cards wait for other kinds of decision, which keeps the lanes in step and so on the same branches."""
    while not game.over:
        if game.decision != "play" or not anywhere(game.decision != "play"):
            next_move(job, lane, game)
            if not lane.edition.checked or not game.over:
                if width() == 1:
                    lane.plays[game.turn] |= lane.move if game.decision == "play" else 0
                make_move(game, lane.move)
            lane.moves += 1
            if lane.moves >= codes.MAX_MOVES or (width() == 1 and lane.fault):
                fail(lane, game, codes.ENDLESS_DEAL)
