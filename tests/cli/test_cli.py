import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest
from conftest import COMMAND, GAMES, shell

import simcards

COMMANDS = [name for name in simcards.__all__ if name.islower() and name not in ("deal", "match", "envs")]


@pytest.mark.parametrize("count", ["1000", "1_000", "1,000", "1e3", "1k", "1K", "0.001M", " 1 000 ", "1.0e3"])
def test_counts_as_people_type_them(cli, count):
    assert cli("simulate", "hearts", "--deals", count, "--json").json["count"] == 1000


def test_names_and_cards_as_people_type_them(cli):
    clean = cli(
        "simulate",
        "gooseberry",
        "--deals",
        50,
        "--rule",
        "winner=odd-out",
        "--bots",
        "heuristic+give=random",
        "--hand",
        "0=AS TH X1",
    )
    for hand in ("0=as,10h,x1", '0="A♠ 10♥ X1"', " 0 = AS, TH  X1"):
        typed = cli(
            "simulate",
            "Gooseberry Fool",
            "--deals",
            50,
            "--rule",
            "Winner = Odd Out",
            "--bots",
            "Heuristic + GIVE=Random",
            "--hand",
            hand,
        )
        assert (typed.status, typed.out) == (0, clean.out)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulat hearts", "simulate"),
        ("simulate", "GAME"),
        ("simulate hearts --deal 5", "--deals"),
        ("simulate heart", "Did you mean 'hearts'"),
        ("simulate hearts --deals 0", "from 1 to"),
        ("simulate hearts --deals 1.5", "whole number"),
        ("simulate hearts --deals 1.000", "could mean 1 or 1000"),
        ("simulate hearts --deals 1,5", "whole number"),
        ("simulate hearts --deals 1e99", "whole number"),
        ("simulate hearts --deals 5 --matches 5", "not both"),
        ("simulate hearts --seed -1", "--seed"),
        ("simulate hearts --seed 9223372036854775808", "--seed"),
        ("simulate hearts --start 9223372036854775807", "--start"),
        ("simulate hearts --threads 0", "--threads"),
        ("simulate bugami --players 8", "from 3 to 7"),
        ("simulate bugami --rule joker=1", "Did you mean 'jokers'"),
        ("simulate bugami --rule jokers=5", "from 0 to 4"),
        ("simulate bugami --rule jokers", "KEY=VALUE"),
        ("simulate bugami --rule jokers=1 --rule jokers=2", "twice"),
        ("simulate bugami --rule shotgun=maybe", "true or false"),
        ("simulate nogas --rule ace=chian", "Did you mean 'chain'"),
        ("simulate nogas --rule target=5", "unknown nogas option"),
        ("simulate nogas --matches 5 --rule contract=fun", "single deals"),
        ("simulate nogas --deals 5 --rule order=fixed", "--matches"),
        ("simulate hearts --bots pact", "heuristic"),
        ("simulate hearts --bots random,random", "each of the 4"),
        ("simulate hearts --bots mc:0", "from 1 to 1,000,000"),
        ("simulate hearts --bots random:5", "no number"),
        ("simulate hearts --bots random+bid=mc:5", "play"),
        ("simulate nogas --bots random+hold-kings", "hold-king"),
        ("simulate hearts --hand 0=AS --hand 1=AS", "twice"),
        ("simulate hearts --hand 4=AS", "from 0 to 3"),
        ("simulate nogas --hand 0=2S", "not in this pack"),
        ("simulate nogas --hand 0=7S,8S,9S,TS,JS,QS,KS,AS,AH", "a hand has 8"),
        ("simulate hearts --hand 0=AS --matches 1", "single deals"),
        ("simulate hearts --plot x.gif", ".png or .svg"),
        ("simulate hearts --resume", "--out"),
        ("simulate hearts --plugin nowhere.py", "cannot read"),
        ("duel hearts", "--hero"),
        ("duel hearts --hero random --seat 4", "--seat"),
        ("tournament hearts --bots random,RANDOM", "different bots"),
        ("compare hearts --vary target=5", "2 to 64"),
        ("compare hearts --vary target=5,6 --rule target=7", "both fixed and varied"),
        ("report", "--all"),
        ("check nowhere.json", "cannot read"),
    ],
)
def test_bad_input(cli, command, cause):
    assert cli(*command.split()).refused(cause)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    page = cli(command, "--help").out
    assert command in page.partition("Example:\n")[2]
    assert "--json" in page and not re.search(r"[<{](str|list|[A-Z])", page)


def test_a_flag_that_is_given_twice_loses_neither_value(cli):
    simulate = ("simulate", "hearts", "--deals", 50, "--json")
    both = cli(*simulate, "--where", "score_0 > 0", "--where", "score_1 > 0").json
    assert both == cli(*simulate, "--where", "(score_0 > 0) AND (score_1 > 0)").json
    assert cli(*simulate, "--by", "score_0", "--by", "score_1").refused("--by can be given only once")


def test_the_version_and_the_list_of_commands(cli):
    assert cli("--version").out == f"simcards {simcards.__version__}\n"
    assert sorted(re.findall(r"^  (\w+)  ", cli().out, re.MULTILINE)) == COMMANDS


def test_listings(cli):
    readings = {"bugami": 3, "collusion": 1, "gooseberry": 2, "hearts": 0, "mismatch": 3, "nogas": 4}
    classics = ["briscola", "crazy-eights", "euchre", "spades"]
    assert sorted(game["name"] for game in cli("games", "--json").json) == sorted([*readings, *classics])
    assert {game: len(cli("rules", game, "--json").json["readings"]) for game in readings} == readings
    assert {"pact", "double-cross", "mute", "expert:K"} <= {
        bot["name"] for bot in cli("bots", "collusion", "--json").json
    }


@pytest.mark.parametrize("game", GAMES)
def test_a_replay_tells_every_move_and_score(cli, game):
    story, record = (
        cli("replay", game, "--matches", 1).out,
        json.loads(cli("replay", game, "--matches", 1, "--json").out),
    )
    for deal in record["deals"]:
        assert all(f"{seat}:{move.split(':')[-1]}" in story.replace("give:", "") for seat, move in deal["moves"])
    assert story.count("takes it") + story.count("gives the trick") >= 8
    assert f"The match goes to seat {record['winners'][0]}" in story


def test_completion():
    env = {"_SIMCARDS_COMPLETE": "complete_bash", "COMP_WORDS": "simcards simulate goo", "COMP_CWORD": "2"}
    assert shell(env=env).out.split() == ["gooseberry"]


@pytest.mark.slow
@pytest.mark.parametrize("bots", ["random", "ismcts:1000000"])
def test_a_progress_bar_on_a_terminal_and_ctrl_c(bots):
    simcards.simulate("hearts", deals=1, bots="mc:1")
    ours, theirs = pty.openpty()
    command = [*COMMAND, "simulate", "hearts", "--deals", "1e12", "--bots", bots]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    try:
        shown = b""
        while b"%" not in shown:
            shown += os.read(ours, 1000)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[0], process.returncode) == (b"", 130)
    finally:
        process.kill()


@pytest.mark.slow
def test_a_closed_pipe_ends_the_run_quietly():
    process = subprocess.Popen(
        [*COMMAND, "replay", "hearts", "--deals", "1M", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(60), b"Traceback" in process.stderr.read()) == (1, False)
