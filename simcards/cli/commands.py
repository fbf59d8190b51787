"""Each command hands its flags, by name, to the function of the same name."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Protocol, cast

import typer

from simcards.cli import flags as f
from simcards.cli.streams import prepare_input, print_result, tell
from simcards.commands import index
from simcards.support.errors import InputError, SimcardsError
from simcards.support.paths import check_distinct
from simcards.support.version import __version__

if TYPE_CHECKING:
    from simcards.commands.request import Flags
    from simcards.commands.result import Result

app = typer.Typer(
    help="A laboratory for card games: is it fair, does it reward skill, what does this rule change?",
    epilog="Example: simcards simulate hearts --deals 1M",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


class Verification(Protocol):
    """What `verify` gives."""

    passed: bool


class Sitting(Protocol):
    """What `play` gives."""

    interrupted: bool


Command = Callable[..., None]
INTERRUPTED = 130  # the exit status
_OUTPUTS = ("out", "plot", "csv", "rows_csv")
_QUESTIONS = ("where", "by", "goal")


def command(example: str) -> Callable[[Command], Command]:
    return app.command(epilog=f"\b\nExample:\n  simcards {example}")


def _one_question(flag: str, given: Sequence[str] | None) -> str | None:
    """A flag that is given twice must not lose the first of its values, as if that had not been asked."""
    first, *others = dict.fromkeys(given) if given else [None]
    if not others:
        return first
    if flag != "where":
        raise InputError(f"--{flag} can be given only once.")
    return " AND ".join(f"({condition})" for condition in (first, *others))


def _keywords(context: typer.Context, *left_out: str) -> dict[str, object]:
    given = {name: value for name, value in context.params.items() if name not in ("as_json", *left_out)}
    return given | {flag: _one_question(flag, given[flag]) for flag in _QUESTIONS if flag in given}


def _check_paths(context: typer.Context) -> None:
    given = context.params
    outputs = {f"--{name.replace('_', '-')}": given.get(name) for name in _OUTPUTS}
    inputs = [*(given.get("plugin") or ()), *(given.get("wanted") or ())]
    files = [name for name in inputs if os.path.exists(os.path.expanduser(name))]  # a claim's id is none
    check_distinct(outputs, {f"the input {name}": name for name in files})


def _show(context: typer.Context, result: object) -> None:
    shown = cast("Result", result)
    print_result(shown.to_json() if context.params["as_json"] else str(shown))


def _run(context: typer.Context, *arguments: str, left_out: tuple[str, ...] = (), **more: object) -> object:
    """Calls the command's function and prints its result, even if the function then failed to save it."""
    _check_paths(context)
    try:
        result = index.function(str(context.info_name))(*arguments, **_keywords(context, *left_out), **more)
    except SimcardsError as error:
        if error.result is not None:
            with contextlib.suppress(OSError):
                _show(context, error.result)
        raise
    _show(context, result)
    return result


def _version(wanted: bool) -> None:
    if wanted:
        print(f"simcards {__version__}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


@command("games")
def games(context: typer.Context, plugin: f.Plugin = None, as_json: f.Json = False) -> None:
    """List the games."""
    _run(context)


@command("rules nogas")
def rules(context: typer.Context, game: f.Game, plugin: f.Plugin = None, as_json: f.Json = False) -> None:
    """Show a game's rules, with every option and Reading."""
    _run(context)


@command("bots collusion")
def bots(context: typer.Context, game: f.AnyGame = None, plugin: f.Plugin = None, as_json: f.Json = False) -> None:
    """List the bots and habits, with what each does and may see."""
    _run(context)


@command("new my-game")
def new(
    context: typer.Context,
    name: Annotated[str, f.argument("NAME", "The game's name: small letters, digits and hyphens.")],
    out: Annotated[str | None, f.option("--out", "FILE.py", "The file to write. Default: NAME.py.")] = None,
    as_json: f.Json = False,
) -> None:
    """Write a small working game to start your own from."""
    _run(context)


# fmt: off
@command("simulate bugami --deals 1M --players 5 --rule jokers=2 --bots heuristic")
def simulate(
    context: typer.Context, game: f.Game, deals: f.Deals = None, matches: f.Matches = None, players: f.Players = None,
    rule: f.Rule = None, bots: f.Bots = "random", hand: f.Hand = None, where: f.Where = None, by: f.By = None,
    mean: f.Mean = None, precision: f.Precision = None, plot: f.Plot = None,
    out: Annotated[str | None, f.option("--out", "DIR", "Store a row a deal or match, as Parquet.")] = None,
    resume: Annotated[bool, f.switch("--resume", "Finish or extend the run in --out.")] = False,
    seed: f.Seed = "0", start: f.Start = "0", threads: f.Threads = None, scheduler: f.Scheduler = None,
    plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Play many deals or matches, and sum them up."""
    _run(context, progress=True)


@command("replay gooseberry --start 41 --bots heuristic")
def replay(
    context: typer.Context, game: f.Game, deals: f.Deals = None, matches: f.Matches = None, players: f.Players = None,
    rule: f.Rule = None, bots: f.Bots = "random", hand: f.Hand = None, seed: f.Seed = "0", start: f.Start = "0",
    where: f.Where = None, threads: f.Threads = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Show a game trick by trick, or with --json as a record."""
    from simcards.commands.replay import replayed

    shared = cast("Flags", _keywords(context, "game", "bots", "where"))
    for place, played in enumerate(replayed(game, bots, _one_question("where", where), shared)):
        if place and not as_json:
            print()
        print(json.dumps(played.record()) if as_json else played.story())


@command("replay hearts --deals 3 --json | simcards check -")
def check(context: typer.Context, source: f.File, plugin: f.Plugin = None, as_json: f.Json = False) -> None:
    """Check recorded games against the rules, and score them."""
    from simcards.commands.check import check_each

    all_legal = True
    for result in check_each(source, plugin):
        print(json.dumps(result.to_dict()[0]) if as_json else result)
        if all_legal and not result.legal:
            tell(f"simcards: {result}")
            all_legal = False
    raise typer.Exit(0 if all_legal else 1)


@command("duel nogas --rule contract=fun --hero mc:100 --field random")
def duel(
    context: typer.Context, game: f.Game,
    hero: Annotated[str, f.bot_option("--hero", "The way of playing to measure.")],
    field: Annotated[str, f.bot_option("--field", "The bot in the other seats. Default: random.")] = "random",
    baseline: Annotated[str | None, f.bot_option("--baseline", "Measure against this bot, not the field's.")] = None,
    ally: Annotated[str | None, f.bot_option("--ally", "Seat this bot as partner, or in each other seat.")] = None,
    seat: Annotated[str | None, f.option("--seat", "S", "Keep the hero in this seat.")] = None,
    where: f.Where = None, by: f.By = None, precision: f.Precision = None,
    deals: f.Deals = None, matches: f.Matches = None, players: f.Players = None, rule: f.Rule = None,
    hand: f.Hand = None, plot: f.Plot = None, seed: f.Seed = "0", start: f.Start = "0", threads: f.Threads = None,
    scheduler: f.Scheduler = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Measure what one bot gains, on duplicate deals."""
    _run(context, progress=True)


@command("tournament hearts --bots random,heuristic,mc:100 --plot hearts.png")
def tournament(
    context: typer.Context, game: f.Game, bots: Annotated[str, f.bot_option("--bots", "The bots to rank.", "A,B,…")],
    deals: f.Deals = None, matches: f.Matches = None, players: f.Players = None, rule: f.Rule = None,
    hand: f.Hand = None, plot: f.Plot = None, seed: f.Seed = "0", start: f.Start = "0", threads: f.Threads = None,
    scheduler: f.Scheduler = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Rank bots by duels between every two."""
    _run(context, progress=True)


@command("learn hearts --deals 2M --out hearts.policy --plot curve.png")
def learn(
    context: typer.Context, game: f.Game,
    against: Annotated[str | None, f.bot_option("--against", "Learn to beat this bot, not by self-play.")] = None,
    out: Annotated[str | None, f.option("--out", "FILE", "Store the policy, for the bot learned:FILE.")] = None,
    deals: Annotated[str | None, f.option("--deals", "N", "Train on this many deals.")] = None,
    matches: Annotated[str | None, f.option("--matches", "N", "Learn to win matches, from about this many.")] = None,
    players: f.Players = None, rule: f.Rule = None, plot: f.Plot = None, seed: f.Seed = "0", start: f.Start = "0",
    threads: f.Threads = None, scheduler: f.Scheduler = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Teach a bot a game, or how to beat another bot."""
    _run(context, progress=True)


@command("strategy nogas --rule contract=fun")
def strategy(
    context: typer.Context, game: f.Game,
    deals: Annotated[str | None, f.option("--deals", "N", "Measure the tips on this many deals.")] = None,
    matches: Annotated[str | None, f.option("--matches", "N", "Measure them on this many matches.")] = None,
    players: f.Players = None, rule: f.Rule = None, hand: f.Hand = None, plot: f.Plot = None, seed: f.Seed = "0",
    start: f.Start = "0", threads: f.Threads = None, scheduler: f.Scheduler = None, plugin: f.Plugin = None,
    as_json: f.Json = False,
) -> None:
    """Put good play into a few tips, and measure each."""
    _run(context, progress=True)


@command("play hearts --bots heuristic --out game.json")
def play(
    context: typer.Context, game: Annotated[str, f.argument("GAME|FILE", "A game, or a record to go on from.")],
    seat: Annotated[
        list[str] | None, f.option("--seat", "S", "Your seat. Default: 0. Repeat it for more people at one keyboard.")
    ] = None,
    bots: Annotated[
        str | None, f.bot_option("--bots", "One for all other seats, or one for each. Default: expert.", "A[,B,…]")
    ] = None,
    out: Annotated[str | None, f.option("--out", "FILE", "Keep the record here, after every move.")] = None,
    matches: Annotated[str | None, f.option("--matches", "1", "Play a whole match, and not one deal.")] = None,
    deals: Annotated[str | None, f.option("--deals", "1", "", hidden=True)] = None,
    review: Annotated[bool, f.switch("--review/--no-review", "After a deal, name the moves that cost most.")] = True,
    players: f.Players = None, rule: f.Rule = None, hand: f.Hand = None,
    seed: Annotated[str | None, f.option("--seed", "S", "Default: a new one each time, or 0 with --start.")] = None,
    start: Annotated[str | None, f.option("--start", "K", "The number of the deal or match. Default: 0.")] = None,
    threads: Annotated[str | None, f.option("--threads", "T", "", hidden=True)] = None, plugin: f.Plugin = None,
    as_json: Annotated[bool, f.switch("--json", "Print the record, and show the game on standard error.")] = False,
) -> None:
    """Play against the bots."""
    _check_paths(context)
    prepare_input()
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = cast(Sitting, index.function("play")(**_keywords(context)))
        if closing := str(result):
            print(f"\n{closing}")
    if as_json:
        _show(context, result)
    raise typer.Exit(INTERRUPTED if result.interrupted else 0)


@command('advise euchre --hand "1=JH JD AH 9S TC" --moves "9H"')
def advise(
    context: typer.Context,
    source: Annotated[str, f.argument("GAME|FILE", "A game, with --hand; or a position's file, or -.")],
    hand: Annotated[
        list[str] | None, f.option("--hand", "SEAT=CARDS", "Your whole hand, as it was dealt or as it is now.")
    ] = None,
    moves: Annotated[
        list[str] | None, f.option("--moves", "MOVES", "All so far, with turned and drawn cards. ? is a card not seen.")
    ] = None,
    dealer: Annotated[str | None, f.option("--dealer", "S", "Default: seat 0, or else the seat that fits.")] = None,
    seen: Annotated[str | None, f.option("--seen", "CARDS", "Cards that you were shown, and no move names.")] = None,
    totals: Annotated[str | None, f.option("--totals", "A,B,…", "The match so far, by seat.")] = None,
    deals_played: Annotated[str | None, f.option("--deals-played", "N", "The deals of the match so far.")] = None,
    field: Annotated[
        list[str] | None, f.option("--field", "NAME=A,B,…", "What else lasts a match: bags=3,8,3,8. Repeatable.")
    ] = None,
    open: Annotated[str | None, f.option("--open", "A,B,…", "The contracts that the dealer has left.")] = None,
    players: f.Players = None, rule: f.Rule = None,
    bot: Annotated[str, f.bot_option("--bot", "Whom to ask. Default: expert.")] = "expert",
    seat: Annotated[str | None, f.option("--seat", "S", "Who asks, if the hands do not say.")] = None,
    seed: f.Seed = "0", threads: Annotated[str | None, f.option("--threads", "T", "", hidden=True)] = None,
    plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Find the best move in a position, and say why."""
    context.params["moves"] = " ".join(moves or ()) or None
    _run(context, left_out=("threads",))


@command("claims fun-no-strategy")
def claims(
    context: typer.Context,
    wanted: Annotated[list[str] | None, f.argument("[ID…|FILE]", "Ids or a claims file. Default: all.")] = None,
    deals: Annotated[str | None, f.option("--deals", "N", "The budget of each claim about deals.")] = None,
    matches: Annotated[str | None, f.option("--matches", "N", "The budget of each claim about matches.")] = None,
    plot: f.Plot = None, seed: f.Seed = "0", start: f.Start = "0", threads: f.Threads = None,
    scheduler: f.Scheduler = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Put statements about a game on trial."""
    _run(context, *wanted or (), left_out=("wanted",), progress=True)


@command("compare mismatch --vary rank_pair=10,20 --plot rank-pair.png")
def compare(
    context: typer.Context, game: f.Game,
    vary: f.Vary,
    bots: Annotated[str | None, f.bot_option("--bots", "One for all, or one a seat. Default: heuristic.")] = None,
    measures: Annotated[bool, f.switch("--measures", "Also compare the report's measures. Slower.")] = False,
    mean: f.Mean = None, goal: f.Goal = None, precision: f.Precision = None,
    deals: f.Deals = None, matches: f.Matches = None, players: f.Players = None, rule: f.Rule = None,
    hand: f.Hand = None, plot: f.Plot = None, seed: f.Seed = "0", start: f.Start = "0", threads: f.Threads = None,
    scheduler: f.Scheduler = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Show what a change of rule does."""
    _run(context, progress=True)


@command("report bugami --quick --out bugami.html")
def report(
    context: typer.Context, game: f.AnyGame = None,
    out: Annotated[str | None, f.option("--out", "FILE.html", "The page to write.")] = None,
    all: Annotated[bool, f.switch("--all", "Set all the games side by side.")] = False,
    bots: Annotated[str | None, f.bot_option("--bots", "Whose play is measured. Default: learned.")] = None,
    quick: Annotated[bool, f.switch("--quick", "Fewer games.")] = False,
    thorough: Annotated[bool, f.switch("--thorough", "Ten or more times the games, and expert.")] = False,
    deals: f.Deals = None, matches: f.Matches = None, players: f.Players = None, rule: f.Rule = None,
    plot: f.Plot = None, seed: f.Seed = "0", start: f.Start = "0", threads: f.Threads = None,
    scheduler: f.Scheduler = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Study a game's fairness, skill, luck and suspense."""
    _run(context, progress=True)


@command('summarize run --where "tricks_0 > 3" --by bid_0 --csv bids.csv')
def summarize(
    context: typer.Context, folder: Annotated[str, f.argument("DIR", "A run that `simulate --out` stored.")],
    where: f.Where = None, by: f.By = None, mean: f.Mean = None,
    csv: Annotated[str | None, f.option("--csv", "FILE.csv", "Save the table by seat.")] = None,
    rows_csv: Annotated[str | None, f.option("--rows-csv", "FILE.csv", "Save every row that is kept.")] = None,
    plot: f.Plot = None, threads: f.Threads = None, plugin: f.Plugin = None, as_json: f.Json = False,
) -> None:
    """Sum up a stored run. It needs no plugin, even if one made it."""
    _run(context, progress=True)


@command("verify oh-hell --plugin examples/oh_hell.py")
def verify(
    context: typer.Context, game: f.Game, deals: f.Deals = None, players: f.Players = None, rule: f.Rule = None,
    seed: f.Seed = "0", start: f.Start = "0", threads: f.Threads = None, plugin: f.Plugin = None,
    as_json: f.Json = False,
) -> None:
    """Check that a game keeps the engine's contract."""
    result = cast(Verification, _run(context))
    raise typer.Exit(0 if result.passed else 1)
# fmt: on
