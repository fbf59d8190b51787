"""Playing a deal out, in every lane at once."""

from collections.abc import Callable

from simcards.core import job as codes
from simcards.core import rng
from simcards.core.bits import count, lowest, position
from simcards.core.fields import layout
from simcards.core.game import MAX_DECISIONS, Game, Moves, make_move
from simcards.core.job import Job, Table
from simcards.core.unsafe import anywhere, call, for_players, given, lanes_with, scratch, store, view_of, width

CHANCE_WORDS = 64  # dealing uses the words of its stream below this one


def fail(table: Table, game: Game, fault: int) -> None:
    table.fault = table.fault or fault
    game.over = True


def log(job: Job, table: Table, entry: int) -> None:
    if table.logged < job.log_room:
        store(job.log, table.index * job.log_room + table.logged, entry)
    table.logged += 1


def is_chance(game: Game) -> bool:
    return any(game.decision == kind.name for kind in game.decisions if kind.chance)


def random_word(table: Table, game: Game, number: int) -> int:
    if is_chance(game):
        return rng.word(table.chance_a, table.chance_b, CHANCE_WORDS + number)
    return rng.word(table.a, table.b, number)


def check_turn(table: Table, game: Game, legal: Moves) -> None:
    """Catches a plugin's rules going astray. Ours are tested instead, and pay nothing for this."""
    if not table.edition.trusted:
        if not 0 <= game.turn < game.players:
            fail(table, game, codes.NO_SUCH_SEAT)
        if legal <= 0:
            fail(table, game, codes.NO_MOVE)


def random_move(table: Table, game: Game, number: int) -> None:
    legal = game.legal(game.hands[game.turn])
    check_turn(table, game, legal)
    if table.edition.trusted or not game.over:
        game.play(rng.pick(legal, random_word(table, game, number)))


def random_step(table: Table, game: Game) -> None:
    random_move(table, game, table.moves)
    table.moves += 1


def copy(source: Game, target: Game) -> None:
    for name, spec in layout(source.__class__).fields.items():
        if spec.size is None:
            setattr(target, name, getattr(source, name))
        else:
            for place in source.seats if spec.by_seat else range(spec.size):
                getattr(target, name)[place] = getattr(source, name)[place]


def at_round_start(game: Game) -> bool:
    return (
        bool(game.round_start)
        and not game.over
        and all(getattr(game, name) == value for name, value in game.round_start)
    )


def random_rounds(table: Table, game: Game) -> None:
    """Rounds of a move by each player, while every lane that started can go on. Stating what the fields hold as a
    round starts lets the compiler fold most tests away."""
    local, made = scratch(game), table.moves
    copy(game, local)
    going = True
    while anywhere(going):
        local.over = False
        for name, value in game.round_start:
            setattr(local, name, value)
        for _ in game.seats:
            if not local.over:
                random_move(table, local, made)
                made += 1
        if game.after_round and local.decision == game.after_round and not local.over:
            random_move(table, given(local, "decision", game.after_round), made)
            made += 1
        going = not anywhere(made >= codes.MAX_MOVES or not at_round_start(local))
    copy(local, game)
    table.moves = made


def random_detour(table: Table, game: Game) -> None:
    local, made = scratch(game), table.moves
    copy(game, local)
    while not local.over:
        random_move(table, given(given(local, "on_detour", True), "decision", "play"), made)
        made += 1
    copy(local, game)
    table.moves = made


def for_each_count(play: Callable[[Table, Game], None], table: Table, game: Game) -> None:
    """Compiles a copy of a hot loop for each number of players, and runs the one that applies."""
    for players in game.player_counts:
        if game.players == players:
            play(table, for_players(game, players))


def play_at_random(job: Job, table: Table, watched: Game) -> None:
    """The fast loop: no bots, no log, nobody watching. Lanes wait for each other, to start each round together."""
    game = given(watched, "watching", False)
    while anywhere(not (game.over or game.on_detour)) and not anywhere(table.moves >= codes.MAX_MOVES):
        astray = not (at_round_start(game) or game.over or game.on_detour)
        if anywhere(astray):
            if astray:
                random_step(table, game)
        elif at_round_start(game):
            for_each_count(random_rounds, table, game)
    # A few lanes on a detour would hold up the rest. They stay unfinished, until half of all lanes are on it.
    waits = job.postpones and 2 * lanes_with(not game.over) < lanes_with(table.active)
    if game.on_detour and not (waits or game.over):
        for_each_count(random_detour, table, game)
    if table.moves >= codes.MAX_MOVES:
        fail(table, game, codes.ENDLESS_DEAL)


def decision_number(game: Game) -> int:
    return sum(number for number, kind in enumerate(game.decisions) if game.decision == kind.name)


def policy_to_move(table: Table, game: Game) -> int:
    policy = 0
    for number, kind in enumerate(game.decisions):
        if not kind.chance and game.decision == kind.name:
            for seat in game.seats:
                if game.turn == seat:
                    policy = table.policies[seat * MAX_DECISIONS + number]
    return policy


def allowed_by_habits(table: Table, view: Game, hand: int, legal: Moves, policy: int) -> Moves:
    for number, habit in enumerate(table.edition.habits):
        if policy >> codes.HABIT_SHIFT + number & 1:
            legal = habit.rule(view, hand, legal) & legal or legal
    return legal


def talk(table: Table, game: Game, hand: int, policy: int) -> int:
    remark = 0
    for number, _, speak in table.edition.numbered_bots:
        if speak is not None and policy & (codes.BOT_BITS | codes.MUTE) == number:
            remark = speak(view_of(game, False), hand) & 0xFFFFFF
    if remark:
        game.hear(remark)
    return remark


def choose(job: Job, table: Table, game: Game, hand: int, legal: Moves, policy: int) -> Moves:
    """The move of whichever bot is to decide."""
    view, bot = view_of(game, policy & codes.MUTE), policy & codes.BOT_BITS
    allowed = allowed_by_habits(table, view, hand, legal, policy)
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
            table.policy = policy
            table.budget = job.budgets[game.turn * MAX_DECISIONS + decision_number(game)]
            move = call(job.search, job, table, game)
        if not table.edition.trusted and (move != lowest(move) or not move & legal):
            table.culprit = game.turn
            fail(table, game, codes.ILLEGAL_MOVE)
        elif table.edition.habits and not move & allowed:  # the bot ignored its habit
            move = rng.pick(allowed, game.luck)
    return move


def next_move(job: Job, table: Table, game: Game) -> None:
    """Leaves in `table.move` what the seat to move decides, after letting it speak."""
    hand, policy = game.hands[game.turn], policy_to_move(table, game)
    legal = game.legal(hand)
    check_turn(table, game, legal)
    if policy == 0 or policy > codes.BOT_BITS or not table.edition.trusted:  # our own rules of thumb need none
        game.luck = random_word(table, game, table.moves)
    remark = talk(table, game, hand, policy)
    if table.edition.trusted or not game.over:
        table.move = choose(job, table, game, hand, legal, policy)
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
            if table.edition.trusted or not game.over:
                if width() == 1:
                    table.plays[game.turn] |= table.move if game.decision == "play" else 0
                make_move(game, table.move)
            table.moves += 1
            if table.moves >= codes.MAX_MOVES or (width() == 1 and table.fault):
                fail(table, game, codes.ENDLESS_DEAL)
