import shlex

import pytest

import simcards


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_every_command_that_it_suggests_works(cli):
    told = cli("new", "My Game").out
    commands = [line for line in told.splitlines() if line.startswith("  simcards ")]
    assert "Wrote my_game.py" in told and len(commands) == 4
    for command in commands:
        assert cli(*shlex.split(command.replace("1M", "1k"))[1:]).status == 0, command
    assert simcards.duel("my-game", plugins="my_game.py", hero="heuristic", deals=2000).edge.low > 0


@pytest.mark.parametrize(("name", "game"), [("500", "500"), ("none", "none"), ("sc", "sc"), ("my_game.py", "my-game")])
def test_awkward_names_give_plugins_that_load(cli, name, game):
    made = cli("new", name, "--out", "a folder/game.py", "--json").json
    assert made["game"] == game and shlex.split(made["next"][0])[-1] == made["file"]
    assert simcards.rules(game, plugins=made["file"]).to_dict()["game"] == game


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up"], "cannot name a game"),
        ([""], "cannot name a game"),
        (["skåt"], "cannot name a game"),
        (['x"; import os'], "cannot name a game"),
        (["x" * 41], "up to 40"),
        (["Hearts"], "already a game"),
        (["mine", "--out", "mine.txt"], "must end in .py"),
    ],
)
def test_bad_names_write_nothing(cli, tmp_path, arguments, cause):
    assert cli("new", *arguments).refused(cause)
    assert not list(tmp_path.iterdir())


def test_it_never_replaces_a_file(cli, tmp_path):
    (tmp_path / "mine.py").write_text("my work")
    assert cli("new", "mine").refused("mine.py already exists")
    assert cli("new", "other", "--out", "mine.py/other.py").refused("cannot write")
    assert (tmp_path / "mine.py").read_text() == "my work"
