"""Playing a deal out with any bots, habits and talk, and with a log."""

from simcards.compiler.frontend.intrinsics import anywhere, call, for_players, in_first_lane, seldom, width
from simcards.engine import job as codes
from simcards.engine.checks import check_turn, fail, is_endless
from simcards.engine.job import Job, Lane
from simcards.engine.move_helpers import (
    bots_view,
    log,
    noting_card_events,
    random_bits_for,
    remember_move,
    remember_word,
)
from simcards.model import rng
from simcards.model.bits import count, each, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS, Moves
from simcards.model.game import Game
from simcards.model.sides import with_known_partners
from simcards.model.steps import make_move


def _liking(lane: Lane, move: Moves) -> int:
    """Gives a random number for the move, which lasts the deal. Play itself uses no negative place of this stream."""
    return rng.as_fraction(rng.random_bits_at(lane.a, lane.b, -1 - position(move)))


def placebo(lane: Lane, legal: Moves, allowed: Moves) -> Moves:
    """Allows as many of the legal moves as a habit `allowed`. Like a habit, it tends to shun the same ones all deal
    long."""
    while count(legal) > count(allowed):
        shunned, least = 0, 1 << rng.FRACTION_BITS
        for move in each(legal):
            liking = _liking(lane, move)
            if liking < least:
                shunned, least = move, liking
        legal &= ~shunned
    return legal


def decision_number(game: Game) -> int:
    return sum(number for number, kind in enumerate(game.decisions) if game.decision == kind.name)


def for_chooser(values: list[int], game: Game) -> int:
    """Picks, from a value for each chooser, that of the one to make the next move. Gives 0 if chance makes it."""
    found = 0
    for number, kind in enumerate(game.decisions):
        if not kind.chance and game.decision == kind.name:
            for seat in game.seats:
                if game.turn == seat:
                    found = values[seat * MAX_DECISIONS + number]
    return found


def for_bot(values: list[int], game: Game) -> int:
    """Does the same where a bot is known to be the chooser. On the scalar path that takes far less code."""
    return values[game.turn * MAX_DECISIONS + decision_number(game)] if width() == 1 else for_chooser(values, game)


def allowed_by_habits(lane: Lane, view: Game, hand: Cards, legal: Moves, chooser: int) -> Moves:
    if anywhere(chooser & codes.FORCED):
        legal = legal & for_chooser(lane.forced, view) or legal
    allowed = legal
    for number, habit in enumerate(lane.definition.habits):
        if chooser >> codes.HABIT_SHIFT + number & 1:
            allowed = habit.rule(view, hand, allowed) & allowed or allowed
    if lane.definition.habits and chooser & codes.PLACEBO:
        allowed = placebo(lane, legal, allowed)
    return allowed


def talk(lane: Lane, game: Game, hand: Cards, chooser: int) -> int:
    """Lets the seat to move speak, and gives its remark."""
    remark = 0
    for number, bot in lane.definition.numbered_bots:
        if bot.talk is not None and chooser & (codes.BOT_BITS | codes.MUTE) == number:
            remark = bot.talk(bots_view(game, False), hand) & codes.REMARK_BITS
    if remark:
        game.hear(remark)
    return remark


def ask_policies(job: Job, lane: Lane, game: Game, states: list[int], routines: list[int]) -> Moves:
    """Gives the move of the chooser's policy, or list of tips. Lanes whose policies have the same code share a call."""
    lane.policy_state, routine = for_bot(states, game), for_bot(routines, game)
    while routine:
        called = in_first_lane(routine)
        if routine == called:
            lane.asks_policy, routine = True, 0
            call(called, job, lane, game)
    return lane.move


def heed_adviser(job: Job, lane: Lane, game: Game, legal: Moves) -> Moves:
    """Gives the adviser's move if it is one that it may advise, or if the side has taken advice in this deal."""
    advice, heeded = 0, legal if lane.advised_seats >> game.turn & 1 else for_bot(job.advised_moves, game)
    if heeded & legal:
        lane.legal = legal
        advice = ask_policies(job, lane, game, job.adviser_states, job.adviser_routines) & heeded
    if advice:
        lane.advised_seats |= with_known_partners(game, game.turn)
    return advice


def ask_bot(job: Job, lane: Lane, game: Game, hand: Cards, allowed: Moves, chooser: int) -> Moves:
    move, seated = allowed, chooser & codes.BOT_BITS
    has_policy = seated >= codes.LEARNED
    if seated == codes.RANDOM:
        move = rng.pick(allowed, game.luck)
    for number, bot in lane.definition.numbered_bots:
        if seated == number:
            move = bot.rule(bots_view(game, chooser & codes.MUTE), hand, allowed)
            if bot.aim is not None:
                allowed, has_policy = move & allowed or allowed, True
    if width() == 1 and codes.MC <= seated < codes.LEARNED:
        lane.workspace, lane.budget = for_bot(job.bot_states, game), for_bot(job.budgets, game)
        call(job.search, job, lane, game)
        move = lane.move
    if job.has_policies and has_policy:
        seldom()
        lane.legal = allowed
        move = ask_policies(job, lane, game, job.bot_states, job.policy_routines)
    return move


def choose(job: Job, lane: Lane, game: Game, hand: Cards, legal: Moves, chooser: int) -> Moves:
    """Gives the move of whichever bot is to decide. It is not asked if there is only one."""
    allowed = allowed_by_habits(lane, bots_view(game, chooser & codes.MUTE), hand, legal, chooser)
    move = allowed
    if width() == 1:
        lane.legal = allowed
    if allowed != lowest(allowed):
        move = ask_bot(job, lane, game, hand, allowed, chooser)
        if lane.is_checked and (move != lowest(move) or not move & legal):
            lane.culprit = game.turn
            fail(lane, game, codes.ILLEGAL_MOVE)
        elif (lane.definition.habits or lane.is_checked) and not move & allowed:  # the bot ignored its habit
            move = rng.pick(allowed, game.luck)
    if job.has_policies and chooser & codes.ADVISED and legal != lowest(legal):
        seldom()
        move = heed_adviser(job, lane, game, legal) or move
    return move


def next_move(job: Job, lane: Lane, game: Game) -> None:
    """Leaves in `lane.move` what the seat to move decides, after letting it speak."""
    hand, chooser = game.hands[game.turn], for_chooser(lane.choosers, game)
    legal = game.legal(hand)
    check_turn(lane, game, legal)
    if chooser == codes.RANDOM or chooser > codes.BOT_BITS or lane.definition.bots_use_luck:
        game.luck = random_bits_for(lane, game, lane.moves)
    remark = talk(lane, game, hand, chooser)
    if not (lane.is_checked and game.over):
        lane.move = choose(job, lane, game, hand, legal, chooser)
    if width() == 1:
        lane.remark = remark
    if job.log:
        start_entry(lane, game, legal, remark)


def start_entry(lane: Lane, game: Game, legal: Moves, remark: int) -> None:
    """Begins the log's entry for `lane.move`, which `carry_out` completes once the move is made."""
    entry = position(lane.move) & codes.MOVE_BITS | game.turn << codes.LOG_SEAT
    entry |= count(legal) << codes.LOG_CHOICES | remark << codes.LOG_REMARK
    lane.entry = entry | decision_number(game) << codes.LOG_DECISION
    for seat in game.seats:
        lane.earlier_tricks[seat] = game.tricks[seat]


def carry_out(job: Job, lane: Lane, game: Game) -> None:
    """Makes `lane.move`, unless a fault has ended the deal."""
    if not (lane.is_checked and game.over):
        if width() == 1:
            remember_move(lane, game)
        remember_word(job, lane, game)
        make_move(noting_card_events(lane, game), lane.move)
    if job.log:
        takers = sum((game.tricks[seat] > lane.earlier_tricks[seat]) << seat for seat in game.seats)
        log(job, lane, lane.entry | takers << codes.LOG_TAKERS)
    lane.moves += 1
    if is_endless(game, lane.moves) or (width() == 1 and lane.fault):
        fail(lane, game, codes.ENDLESS_DEAL)


def play_with_bots(job: Job, lane: Lane, game: Game) -> None:
    """Plays a deal out with any bots. In lanes, the usual number of players gets a faster copy of the code, if there
    can be many more."""
    if width() > 1 and max(game.player_counts) > game.default_players + 1 and game.players == game.default_players:
        bots_deal(job, lane, for_players(game, game.default_players))
    else:
        bots_deal(job, lane, game)


def bots_deal(job: Job, lane: Lane, game: Game) -> None:
    """Makes moves until the deal is over. Cards wait for other kinds of decision, which keeps the lanes in step and so
    on the same branches."""
    while not game.over:
        if game.decision != "play" or not anywhere(game.decision != "play"):
            next_move(job, lane, game)
            carry_out(job, lane, game)
