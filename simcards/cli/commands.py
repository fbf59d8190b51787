"""The commands, with their flags and help.

A flag becomes the keyword of the same name in the public function of the command's name. One that is not given is not
passed, so the functions alone hold the defaults. Numbers stay text, since the functions read them as people type them.
"""

from inspect import Parameter
from typing import Any

import typer


def _complete_game(incomplete: str) -> list[str]:
    from simcards.catalog.registry import definitions

    return [name for name in definitions() if name.startswith(incomplete)]


def _parameter(name: str, kind: object, declaration: object) -> Parameter:
    """Declares a parameter, since Typer reads a command's flags from those of a function."""
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=declaration)


def argument(name: str, metavar: str, kind: object = str, default: object = ..., **more: Any) -> Parameter:
    """Declares a positional argument.

    The command's own help explains it, since Typer's list of arguments would show its Python type.
    """
    return _parameter(name, kind, typer.Argument(default, metavar=metavar, hidden=True, **more))


def option(flag: str, metavar: str, meaning: str, kind: object = str, default: object = None, **more: Any) -> Parameter:
    """Declares an option. A `default` of `...` makes the option required."""
    declaration = typer.Option(default, flag, metavar=metavar, help=meaning, **more)
    return _parameter(flag.removeprefix("--").replace("-", "_"), kind, declaration)


def repeatable(flag: str, metavar: str, meaning: str, default: object = None) -> Parameter:
    return option(flag, metavar, meaning, list[str], default)


def switch(flag: str, meaning: str) -> Parameter:
    return option(flag, "", meaning, bool, False)


GAME = argument("game", "GAME", autocompletion=_complete_game)
ANY_GAME = argument("game", "GAME", default=None, autocompletion=_complete_game)

DEALS = option("--deals", "N", "Play this many single deals: 1000000, 1e6, 1M or 250k.")
MATCHES = option("--matches", "N", "Play this many whole matches.")
PLAYERS = option("--players", "N", "The number of players.")
RULE = repeatable("--rule", "KEY=VALUE", "Set an option of the game. Repeatable.")
HAND = repeatable("--hand", "SEAT=CARDS", 'Cards that a seat always gets: 0="AS KS 10H". Repeatable.')
BOTS = option("--bots", "A[,B,…]", "One bot for all seats, or one a seat. Default: random.")
WHERE = repeatable("--where", "SQL", """Keep only the games for which this is true: "held(0, 'QS') = 1". Repeatable.""")
BY = repeatable("--by", "SQL", """A line for each value of this: "held(0, 'A K')".""")
MEAN = repeatable("--mean", "SQL", 'Also estimate the mean of this: "tricks_0 = 0". Repeatable.')
PER = option("--per", "deal", "A row for each deal of the matches, with the totals before it.")
PRECISION = option("--precision", "X", "Play until the main 95% intervals are within ±X. A count is then the most.")
POLICIES = option("--policies", "N", "How many independently trained policies stand behind learned. Default: 3.")
PLOT = option("--plot", "FILE", "Draw the result, as PNG or SVG.")
AIM = option("--aim", "lead|own", "What searches and policies play for: their lead (the default) or their own score.")
SEED = option("--seed", "S", "0 to 2^63-1. Default: 0.")
START = option("--start", "K", "The number of the first deal or match. Default: 0.")
THREADS = option("--threads", "T", "Default: the cores that this process may use.")
IGNORED_THREADS = option("--threads", "T", "", hidden=True, expose_value=False)  # for scripts that always give it
SCHEDULER = option("--scheduler", "ADDRESS", "Run on this Dask cluster, which you must trust.")
PLUGIN = repeatable("--plugin", "FILE.py", "Add your own games and bots. It runs as code. Repeatable.")
JSON = switch("--json", "Print JSON.")

SETUP = DEALS, MATCHES, PLAYERS, RULE, HAND
RUN = AIM, PLOT, SEED, START, THREADS, SCHEDULER, PLUGIN, JSON


class Command:
    """A command of the command line. The first line of its `summary` stands in the list of commands."""

    def __init__(self, name: str, summary: str, example: str, *parameters: Parameter) -> None:
        self.name, self.summary, self.example, self.parameters = name, summary, example, parameters


COMMANDS = (
    Command("games", "List the games.", "games", PLUGIN, JSON),
    Command("rules", "Show a game's rules, with its options.", "rules nogas", GAME, PLUGIN, JSON),
    Command(
        "bots",
        "List the bots and habits, with what each does and may see.\n\nWithout GAME, it lists those of every game.",
        "bots collusion",
        ANY_GAME,
        PLUGIN,
        JSON,
    ),
    Command(
        "new",
        "Write a small working game to start your own from.\n\nNAME has small letters, digits and hyphens.",
        "new my-game",
        argument("name", "NAME"),
        option("--out", "FILE.py", "The file to write. Default: NAME.py."),
        JSON,
    ),
    Command(
        "simulate",
        "Play many deals or matches, and sum them up.",
        "simulate bugami --deals 1M --players 5 --rule jokers=2 --bots heuristic",
        GAME,
        *SETUP,
        BOTS,
        WHERE,
        BY,
        MEAN,
        PER,
        PRECISION,
        option("--out", "DIR", "Store a row for each deal or match, as Parquet."),
        switch("--resume", "Finish or extend the run in --out."),
        *RUN,
    ),
    Command(
        "replay",
        "Show a game trick by trick, or with --json as a record.",
        "replay gooseberry --start 41 --bots heuristic",
        GAME,
        *SETUP,
        BOTS,
        WHERE,
        AIM,
        SEED,
        START,
        THREADS,
        PLUGIN,
        JSON,
    ),
    Command(
        "check",
        "Check recorded games against the rules, and score them.\n\nFILE holds records. Give - for standard input.",
        "replay hearts --deals 3 --json | simcards check -",
        argument("source", "FILE"),
        PLUGIN,
        JSON,
    ),
    Command(
        "duel",
        "Measure what one bot gains, on duplicate deals.",
        "duel nogas --rule contract=fun --hero mc:100 --field random",
        GAME,
        option("--hero", "BOT", "The way of playing to measure.", default=...),
        option("--field", "BOT", "The bot in the other seats. Default: random."),
        option("--baseline", "BOT", "Measure against this bot, not the field's."),
        option("--ally", "BOT", "Seat this bot as partner, or in each other seat."),
        option("--seat", "S", "Keep the hero in this seat."),
        WHERE,
        BY,
        PRECISION,
        *SETUP,
        *RUN,
    ),
    Command(
        "tournament",
        "Rank bots by duels between every two.",
        "tournament hearts --bots random,heuristic,mc:100 --plot hearts.png",
        GAME,
        option("--bots", "A,B,…", "The bots to rank.", default=...),
        *SETUP,
        *RUN,
    ),
    Command(
        "learn",
        "Teach a bot a game, or how to beat another bot.",
        "learn hearts --deals 2M --out hearts.policy --plot curve.png",
        GAME,
        option("--against", "BOT", "Learn to beat this bot, not by self-play."),
        option("--out", "FILE", "Store the policy, for the bot learned:FILE."),
        option("--deals", "N", "Train on this many deals."),
        option("--matches", "N", "Learn to win matches, from about this many."),
        PLAYERS,
        RULE,
        *RUN,
    ),
    Command(
        "audit",
        "Set challengers on a bot, to see how far it can be trusted.",
        "audit spades --bots learned",
        GAME,
        option("--bots", "BOT", "The bot to judge. Default: learned."),
        option("--deals", "N", "Each challenger plays this many single deals."),
        option("--matches", "N", "Judge it in matches, with this many for each challenger."),
        PLAYERS,
        RULE,
        *RUN,
    ),
    Command(
        "strategy",
        "Put good play into a few tips, and measure each.",
        "strategy nogas --rule contract=fun",
        GAME,
        option("--deals", "N", "Measure the tips on this many deals."),
        option("--matches", "N", "Measure them on this many matches."),
        PLAYERS,
        RULE,
        HAND,
        *RUN,
    ),
    Command(
        "play",
        "Play against the bots.\n\nName a GAME to start one, or the FILE of a saved game to go on with it.",
        "play hearts --bots heuristic --out game.json",
        argument("game", "GAME|FILE"),
        repeatable("--seat", "S", "Your seat. Default: 0. Repeat it for more people at one keyboard."),
        option("--bots", "A[,B,…]", "One for all other seats, or one for each. Default: expert."),
        option("--out", "FILE", "Keep the record here, after every move."),
        option("--matches", "1", "Play a whole match, and not one deal."),
        option("--deals", "1", "", hidden=True),
        _parameter("review", bool, typer.Option(True, help="After a deal, name the moves that cost most.")),
        PLAYERS,
        RULE,
        HAND,
        AIM,
        option("--seed", "S", "Default: a new one each time, or 0 with --start."),
        option("--start", "K", "The number of the deal or match. Default: 0."),
        IGNORED_THREADS,
        PLUGIN,
        switch("--json", "Print the record, and show the game on standard error."),
    ),
    Command(
        "advise",
        "Find the best move in a position, and say why.\n\n"
        "Name a GAME and give --hand, or name the FILE of a position. Give - for standard input.",
        'advise euchre --hand "1=JH JD AH 9S TC" --moves "9H"',
        argument("source", "GAME|FILE"),
        repeatable("--hand", "SEAT=CARDS", "Your whole hand, as it was dealt or as it is now."),
        repeatable("--moves", "MOVES", "All so far, with turned and drawn cards. ? is a card not seen."),
        option("--dealer", "S", "Default: seat 0, or else the seat that fits."),
        option("--seen", "CARDS", "Cards that you were shown, and no move names."),
        option("--totals", "A,B,…", "The match so far, by seat."),
        option("--deals-played", "N", "The deals of the match so far."),
        repeatable("--field", "NAME=A,B,…", "What else lasts a match: bags=3,8,3,8. Repeatable."),
        option("--open", "A,B,…", "The contracts that the dealer has left."),
        PLAYERS,
        RULE,
        option("--bot", "BOT", "Whom to ask. Default: expert."),
        option("--seat", "S", "Who asks, if the hands do not say."),
        AIM,
        SEED,
        IGNORED_THREADS,
        PLUGIN,
        JSON,
    ),
    Command(
        "claims",
        "Put statements about a game on trial.\n\nName built-in claims by ID, or a claims FILE. Default: all built in.",
        "claims fun-no-strategy",
        argument("wanted", "ID|FILE", list[str], None),
        option("--deals", "N", "The budget of each claim about deals."),
        option("--matches", "N", "The budget of each claim about matches."),
        POLICIES,
        *RUN,
    ),
    Command(
        "compare",
        "Show what a change of rule does.",
        "compare mismatch --vary rank_pair=10,20 --plot rank-pair.png",
        GAME,
        repeatable(
            "--vary",
            "KEY=A,B,…",
            "An option, `players` or `bots`. 1..5 and 10..50:10 are ranges. Several make a grid.",
            default=...,
        ),
        option("--bots", "BOT", "One for all, or one a seat. Default: heuristic."),
        switch("--measures", "Also compare the report's measures. Slower."),
        MEAN,
        PER,
        repeatable("--goal", "SQL=X", 'Find the variant where the mean of SQL is nearest X: "score_0 > 0 = 60%".'),
        POLICIES,
        PRECISION,
        *SETUP,
        *RUN,
    ),
    Command(
        "report",
        "Study a game's fairness, skill, luck, options and suspense.",
        "report bugami --quick --out bugami.html",
        ANY_GAME,
        option("--out", "FILE.html", "The page to write."),
        switch("--all", "Set all the games side by side."),
        option("--bots", "BOT", "Whose play is measured. Default: learned."),
        switch("--quick", "Fewer games."),
        switch("--thorough", "Ten or more times the games, and expert."),
        POLICIES,
        DEALS,
        MATCHES,
        PLAYERS,
        RULE,
        *RUN,
    ),
    Command(
        "summarize",
        "Sum up a stored run, or recorded games.\n\n"
        "DIR is the folder that `simulate --out` wrote. Each FILE holds records, such as those of `play`.",
        'summarize run --where "tricks_0 > 3" --by bid_0 --csv bids.csv',
        argument("folder", "DIR|FILE...", list[str]),
        WHERE,
        BY,
        MEAN,
        PER,
        option("--beside", "BOT", "Also have this bot play the records' cards, in every seat."),
        option("--csv", "FILE.csv", "Save the table by seat."),
        option("--rows-csv", "FILE.csv", "Save every row that is kept."),
        PLOT,
        AIM,
        SEED,
        THREADS,
        PLUGIN,
        JSON,
    ),
    Command(
        "verify",
        "Check that a game keeps the engine's contract.",
        "verify oh-hell --plugin examples/oh_hell.py",
        GAME,
        DEALS,
        PLAYERS,
        RULE,
        AIM,
        SEED,
        START,
        THREADS,
        PLUGIN,
        JSON,
    ),
)
