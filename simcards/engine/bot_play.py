"""Playing a deal out with any bots, habits and talk, and with a log."""

from simcards.compiler.unsafe import anywhere, call, for_players, view_of, width
from simcards.engine import job as codes
from simcards.engine.job import Job, Table
from simcards.engine.playing import check_turn, fail, log, random_word
from simcards.model import rng
from simcards.model.bits import count, lowest, position
from simcards.model.game import MAX_DECISIONS, Game, Moves, make_move


def decision_number(game: Game) -> int:
    return sum(number for number, kind in enumerate(game.decisions) if game.decision == kind.name)


def chooser_to_move(table: Table, game: Game) -> int:
    chooser = 0
    for number, kind in enumerate(game.decisions):
        if not kind.chance and game.decision == kind.name:
            for seat in game.seats:
                if game.turn == seat:
                    chooser = table.choosers[seat * MAX_DECISIONS + number]
    return chooser


def allowed_by_habits(table: Table, view: Game, hand: int, legal: Moves, chooser: int) -> Moves:
    for number, habit in enumerate(table.edition.habits):
        if chooser >> codes.HABIT_SHIFT + number & 1:
            legal = habit.rule(view, hand, legal) & legal or legal
    return legal


def talk(table: Table, game: Game, hand: int, chooser: int) -> int:
    remark = 0
    for number, _, speak in table.edition.numbered_bots:
        if speak is not None and chooser & (codes.BOT_BITS | codes.MUTE) == number:
            remark = speak(view_of(game, False), hand) & 0xFFFFFF
    if remark:
        game.hear(remark)
    return remark


def choose(job: Job, table: Table, game: Game, hand: int, legal: Moves, chooser: int) -> Moves:
    """The move of whichever bot is to decide."""
    view, bot = view_of(game, chooser & codes.MUTE), chooser & codes.BOT_BITS
    allowed = allowed_by_habits(table, view, hand, legal, chooser)
    move = allowed
    if width() == 1:
        table.legal = allowed
    if allowed != lowest(allowed):
        if bot == 0:
            move = rng.pick(allowed, game.luck)
        for number, rule, _ in table.edition.numbered_bots:
            if bot == number:
                move = rule(view, hand, allowed)
        if width() == 1 and bot >= codes.MC:
            table.chooser = chooser
            table.budget = job.budgets[game.turn * MAX_DECISIONS + decision_number(game)]
            move = call(job.search, job, table, game)
        if table.edition.checked and (move != lowest(move) or not move & legal):
            table.culprit = game.turn
            fail(table, game, codes.ILLEGAL_MOVE)
        elif table.edition.habits and not move & allowed:  # the bot ignored its habit
            move = rng.pick(allowed, game.luck)
    return move


def next_move(job: Job, table: Table, game: Game) -> None:
    """Leaves in `table.move` what the seat to move decides, after letting it speak."""
    hand, chooser = game.hands[game.turn], chooser_to_move(table, game)
    legal = game.legal(hand)
    check_turn(table, game, legal)
    if chooser == 0 or chooser > codes.BOT_BITS or table.edition.bots_use_luck:
        game.luck = random_word(table, game, table.moves)
    remark = talk(table, game, hand, chooser)
    if not table.edition.checked or not game.over:
        table.move = choose(job, table, game, hand, legal, chooser)
    if job.log:
        entry = position(table.move) & 63 | game.turn << codes.LOG_SEAT | count(legal) << codes.LOG_CHOICES
        log(job, table, entry | remark << codes.LOG_REMARK)


def play_with_bots(job: Job, table: Table, game: Game) -> None:
    """In lanes, the usual number of players gets a faster copy of the code, if there can be many more."""
    if width() > 1 and max(game.player_counts) > game.default_players + 1 and game.players == game.default_players:
        bots_deal(job, table, for_players(game, game.default_players))
    else:
        bots_deal(job, table, game)


def bots_deal(job: Job, table: Table, game: Game) -> None:
    """Cards wait for other kinds of decision, which keeps the lanes in step and so on the same branches."""
    while not game.over:
        if game.decision != "play" or not anywhere(game.decision != "play"):
            next_move(job, table, game)
            if not table.edition.checked or not game.over:
                if width() == 1:
                    table.plays[game.turn] |= table.move if game.decision == "play" else 0
                make_move(game, table.move)
            table.moves += 1
            if table.moves >= codes.MAX_MOVES or (width() == 1 and table.fault):
                fail(table, game, codes.ENDLESS_DEAL)
