"""How a policy learns from a deal: by the policy gradient, with a critic that says what each position was worth.

A move is credited with the *surprises* that follow it: the changes in what the critic expects for that seat, and at
last the reward. Later ones count for less. Gradients are whole numbers, so their sum is the same in any order.
"""

from simcards.compiler import vectors as v
from simcards.compiler.unsafe import for_players, struct_at
from simcards.compiler.vectors import BYTES, FLOAT, SHORT, WHOLE, Vector
from simcards.engine.aims import aim, match_chance
from simcards.engine.job import Job, Lane
from simcards.engine.policy_state import CHANCE_BITS, LOGIT_BITS, SETTING_BITS, WEIGHT_BITS, Choice, PolicyState, Update
from simcards.learning.policy.network import Learner, is_mixed, weighed_at, weights_at
from simcards.learning.policy.plan import CRITIC, GATE, UNITS
from simcards.model.game import Game
from simcards.model.sides import count_sides
from simcards.model.strategy import CERTAIN

ERROR_BITS = 12  # after the point, in an error and in a gradient
SCALE_BITS = 32
RATE_BITS = 24
LARGEST_REWARD = 8 << LOGIT_BITS  # in standard deviations; a larger one counts as this
LARGEST_ERROR = (8 << ERROR_BITS) - 1
NEGLIGIBLE = 4  # an error that is not worth passing back

LARGEST_WEIGHT = 8.0
FORGETTING = 0.01  # of the running mean of squared gradients, at each step that touches a cell
DAMPING = 0.25 * (1 << ERROR_BITS)  # added to its root, so that a cell which is seldom met moves slowly


def as_gradient(vector: Vector, error: int) -> Vector:
    """A SHORT vector of weights or units, times an error, as a gradient."""
    error = min(max(error, -LARGEST_ERROR), LARGEST_ERROR)
    return v.halved(v.plus(v.times(v.converted(vector, WHOLE), error), 1 << WEIGHT_BITS - 1), WEIGHT_BITS)


def add_to(address: int, gradient: Vector) -> None:
    v.write(address, v.plus(v.read(address, WHOLE), gradient))


def gradient_at(table: int, vector: int) -> int:
    return table + BYTES[WHOLE] * vector


def blame_moves(mind: PolicyState, address: int, advantage: int, curiosity: int, doubt: int) -> None:
    """Passes each logit's error back to the move's cells, and leaves the sums for the position's in `mind`."""
    choice, table, mean_logit = struct_at(Choice, address), mind.gradient, 0
    for number in range(choice.moves):
        mean_logit += weighed_at(address, number).logit * weighed_at(address, number).chance
    mean_logit >>= CHANCE_BITS
    even_chance, pull = (1 << CHANCE_BITS) // choice.moves, doubt << LOGIT_BITS - SETTING_BITS
    for number in range(choice.moves):
        weighed = weighed_at(address, number)
        made = 1 << CHANCE_BITS if number == choice.chosen else 0
        boldness = (weighed.logit - mean_logit) * curiosity >> SETTING_BITS
        error = (made - weighed.chance) * advantage - weighed.chance * boldness + (even_chance - weighed.chance) * pull
        error = error + (1 << CHANCE_BITS + LOGIT_BITS - ERROR_BITS - 1) >> CHANCE_BITS + LOGIT_BITS - ERROR_BITS
        if abs(error) >= NEGLIGIBLE:
            units, head = v.read(weighed.units, SHORT), weights_at(mind, weighed.head)
            for_gate = as_gradient(units, error)
            for_units = as_gradient(v.where_positive(units, v.plus(v.read(choice.gate, SHORT), head)), error)
            add_to(gradient_at(table, weighed.head), for_gate)
            add_to(gradient_at(mind.sums, GATE), for_gate)
            add_to(gradient_at(mind.sums, UNITS), for_units)
            for place in range(choice.move_cell_count):
                add_to(gradient_at(table, weighed.cells[place]), for_units)


def blame_position(mind: PolicyState, lane: Learner, address: int, advantage: int) -> None:
    choice, table, error = struct_at(Choice, address), mind.gradient, advantage >> LOGIT_BITS - ERROR_BITS
    head = sum(network.critic_head for number, network in enumerate(lane.networks) if choice.scene == number)
    units = v.at_least(v.read(choice.critic_units, SHORT), 0)
    add_to(gradient_at(table, head), as_gradient(units, error))
    for_critic = as_gradient(v.where_positive(units, weights_at(mind, head)), error)
    for_units, for_gate = (
        v.read(gradient_at(mind.sums, UNITS), WHOLE),
        v.read(gradient_at(mind.sums, GATE), WHOLE),
    )
    for place in range(choice.cell_count):
        cell = choice.cells[place]
        add_to(gradient_at(table, cell + UNITS), for_units)
        add_to(gradient_at(table, cell + GATE), for_gate)
        add_to(gradient_at(table, cell + CRITIC), for_critic)


def reward_of(job: Job, lane: Lane, game: Game, mind: PolicyState, seat: int) -> int:
    """What the seat aims at; in a match, the change in its chance of winning."""
    if not game.in_match:
        return aim(lane, game, seat)
    even_chance = CERTAIN // count_sides(game, (1 << game.players) - 1, in_match=True)
    before = even_chance if game.deals == 1 else mind.outlook[seat]
    mind.outlook[seat] = match_chance(job, lane, game, lane.winners, seat)
    return mind.outlook[seat] - before


def hand_out_rewards(job: Job, lane: Lane, game: Game, mind: PolicyState) -> None:
    for seat in game.seats:
        reward = reward_of(job, lane, game, mind, seat)
        if mind.seats >> seat & 1:
            mind.rewards += 1
            mind.reward_sum += reward
            mind.reward_squares += reward * reward
        scaled = (reward - mind.mean) * mind.scale >> SCALE_BITS - LOGIT_BITS
        mind.expected[seat], mind.surprise[seat] = min(max(scaled, -LARGEST_REWARD), LARGEST_REWARD), 0


def learn_from_deal(job: Job, lane: Learner, game: Game) -> None:
    """Adds to the gradient, going from the deal's last choice to its first."""
    mind = struct_at(PolicyState, job.pupil)
    hand_out_rewards(job, lane, for_players(game, lane.sight.players), mind)
    address = mind.latest
    while address:
        choice = struct_at(Choice, address)
        seat = choice.seat
        advantage = mind.expected[seat] - choice.value + (mind.surprise[seat] * mind.memory >> SETTING_BITS)
        mind.expected[seat], mind.surprise[seat] = choice.value, advantage
        v.write(gradient_at(mind.sums, UNITS), v.filled(0, WHOLE))
        v.write(gradient_at(mind.sums, GATE), v.filled(0, WHOLE))
        curiosity, doubt = (mind.bidding_curiosity, mind.doubt) if is_mixed(lane, choice.scene) else (mind.curiosity, 0)
        blame_moves(mind, address, advantage, curiosity, doubt)
        blame_position(mind, lane, address, advantage)
        address = choice.earlier
    mind.latest, mind.choice = 0, mind.tape
    mind.deals += 1


def update_weights(job: Job, lane: Lane, game: Game) -> None:
    """One step of RMSProp for each cell that has a gradient. It leaves all gradients 0."""
    update = struct_at(Update, lane.policy_state)
    rate = v.times(v.filled(update.rate, FLOAT), 1 / (1 << RATE_BITS))
    for cell in range(update.first, update.stop):
        first = gradient_at(update.gradients, cell)
        for table in range(1, update.tables):
            other = gradient_at(first, table * update.vectors)
            if not v.is_zero(v.read(other, WHOLE)):
                add_to(first, v.read(other, WHOLE))
                v.write(other, v.filled(0, WHOLE))
        if not v.is_zero(v.read(first, WHOLE)):
            move_cell(update, cell, v.converted(v.read(first, WHOLE), FLOAT), rate)
            v.write(first, v.filled(0, WHOLE))


def move_cell(update: Update, cell: int, gradient: Vector, rate: Vector) -> None:
    squares_at, exact_at = update.squares + BYTES[FLOAT] * cell, update.exact_weights + BYTES[FLOAT] * cell
    fresh = v.times(gradient, gradient)
    squares = v.plus(v.times(v.read(squares_at, FLOAT), 1 - FORGETTING), v.times(fresh, FORGETTING))
    squares = v.at_least(squares, 1.0)  # some CPUs treat very small floats otherwise
    step = v.over(v.times(gradient, rate), v.plus(v.root(squares), DAMPING))
    exact = v.at_most(v.at_least(v.plus(v.read(exact_at, FLOAT), step), -LARGEST_WEIGHT), LARGEST_WEIGHT)
    v.write(squares_at, squares)
    v.write(exact_at, exact)
    v.write(update.weights + BYTES[SHORT] * cell, v.converted(v.times(exact, 1 << WEIGHT_BITS), SHORT))
