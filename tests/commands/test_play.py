"""`play`, with its lines read from a pipe or typed at a make-believe terminal."""

import io
import json
import os
import pickle
import pty
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import COMMAND, DICE, OH_HELL, ROOT

import simcards
from simcards.analyses.advise.reasons import scores_by_trick
from simcards.analyses.play.board import Board
from simcards.analyses.play.screen import CLEAR_SCREEN, Screen, Style
from simcards.catalog.setup import make_setup
from simcards.support.files import FileKind

BLAB = str(ROOT / "tests" / "plugins" / "blabbing.py")
PRESIDENT = str(ROOT / "examples" / "president.py")
QUICK = ("--bots", "random", "--no-review", "--seed", "0")
FIRSTS = ["1"] * 400


class Terminal(io.TextIOWrapper):
    def __init__(self, text="", encoding="utf-8"):
        super().__init__(io.BytesIO(text.encode()), encoding=encoding)

    def isatty(self):
        return True

    def shown(self):
        self.flush()
        return self.buffer.getvalue().decode(self.encoding)


@pytest.fixture(autouse=True)
def spare_folder(tmp_path, monkeypatch):
    """Where a game without `--out` is kept."""
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data" / name)
    return tmp_path / "data/simcards/unfinished"


@pytest.fixture
def play(cli, monkeypatch):
    def call(lines, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return cli("play", *arguments)

    return call


def own_moves(record, *seats):
    """As a person would type them."""
    moves = (move for deal in record.get("deals", [record]) for move in deal["moves"])
    typed = (text for seat, text in moves if seat in seats and not text.startswith(("turn:", "draw:")))
    return [text.rpartition(":")[2].lower().replace("t", "10", len(text) == 2) for text in typed]


def but_bots(record):
    return {key: value for key, value in record.items() if key != "bots"}


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize("game", simcards.games().table["game"].to_list())
@pytest.mark.slow
def test_the_moves_of_a_replay_give_that_replay(play, game):
    (record,) = simcards.replay(game, seed=5, start=2).records
    ran = play(
        own_moves(record, 1), game, "--seat", 1, "--bots", "random", "--no-review", "--seed", 5, "--start", 2, "--json"
    )
    assert but_bots(ran.json) == but_bots(record)
    assert ran.json["bots"][:2] == ["random", None]
    assert "deal 2 of seed 5" in ran.err


def test_a_match_that_is_broken_off_goes_on_to_the_same_end(play, tmp_path):
    (record,) = simcards.replay("euchre", matches=1, rules={"target": 3}).records
    moves, out = own_moves(record, 0, 2), tmp_path / "my game.json"
    first = play(moves[:17], "euchre", *QUICK, "--matches", 1, "--rule", "target=3", "--seat", "0,2", "--out", out)
    assert "winners" not in json.loads(out.read_text())
    second = play(moves[17:], *shlex.split(first.out.splitlines()[-1])[2:], "--no-review")
    assert "You play seats 0 and 2; random plays seats 1 and 3." in second.out
    assert but_bots(json.loads(out.read_text())) == but_bots(record)
    assert f"The match goes to seats {record['winners'][0]} and {record['winners'][1]}." in second.out
    assert simcards.check(out).legal


@pytest.mark.slow
def test_without_out_an_unfinished_game_is_kept_and_a_finished_one_is_not(play, spare_folder):
    whole = play(FIRSTS, "hearts", *QUICK, "--json").json
    assert not list(spare_folder.glob("*"))
    files = [shlex.split(play(["1", "1", "quit", "1"], "hearts", *QUICK).out)[-1] for _ in range(2)]
    assert sorted(files) == sorted(map(str, spare_folder.iterdir())) and len(files) == 2
    assert play(FIRSTS, files[0], "--no-review", "--json").json == whole


def test_ctrl_c_keeps_every_move(cli, monkeypatch, tmp_path):
    out, lines = tmp_path / "game.json", ["1", "1"]

    def typing(prompt):
        saved = json.loads(out.read_text())
        assert len(own_moves(saved, 0)) == 2 - len(lines)
        if not lines:
            raise KeyboardInterrupt
        return lines.pop()

    monkeypatch.setattr("builtins.input", typing)
    ran = cli("play", "hearts", *QUICK, "--out", out, "--json")
    assert ran.status == 130
    assert json.loads(ran.out) == json.loads(out.read_text())


@pytest.mark.parametrize("last_lines", [[], ["1"], ["undo"], FIRSTS], ids=["ctrl-c", "move", "undo", "finish"])
@pytest.mark.parametrize("has_out", [True, False])
def test_an_idle_copy_never_overwrites_later_moves(monkeypatch, tmp_path, spare_folder, has_out, last_lines):
    file = tmp_path / "game.json" if has_out else spare_folder / "hearts-0-1.json"
    later = []

    def idle_player():
        yield "1"
        deal = simcards.deal(file, bots=[None, "random", "random", "random"])
        for _ in range(3):
            deal.push(deal.legal_moves[-1])
        later.append(json.dumps(deal.record()))
        file.write_text(later[0])
        yield from last_lines
        raise KeyboardInterrupt

    lines = idle_player()
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    result = simcards.play("hearts", bots="random", seed=0, review=False, out=file if has_out else None)
    assert [file.read_text()] == later
    if last_lines and (has_out or last_lines == ["1"]):
        assert result.file != file and json.loads(result.file.read_text()) == result.record


def test_a_game_saved_by_an_earlier_release_goes_on(play, tmp_path):
    file = shutil.copy(ROOT / "tests/data/saved-game-1.json", tmp_path)
    before = json.loads(Path(file).read_text())
    deal = simcards.deal("spades", seed=3, bots=before["bots"], aim="own")
    for move in own_moves(before, 0):
        deal.push(move)
    assert deal.record() == before | {"aim": "own"}
    while not deal.over:
        deal.push(deal.legal_moves[0])
    assert play(own_moves(deal.record(), 0)[len(own_moves(before, 0)) :], file, "--no-review").status == 0
    assert json.loads(Path(file).read_text()) == deal.record()


def test_a_record_whose_talk_cannot_be_taken_up_is_not_rewritten(play, tmp_path):
    record = play([], "collusion", "--bots", "pact", "--seed", 0, "--json").json
    del record["remarks"]
    (file := tmp_path / "game.json").write_text(json.dumps(record))
    assert "unfinished" in play(["1"], file, "--no-review").out
    assert json.loads(file.read_text()) == record


def test_a_failed_save_loses_nothing(play, monkeypatch, tmp_path, spare_folder):
    save = FileKind.save

    def full(kind, path, data):
        if Path(path).parent != spare_folder:
            raise simcards.RunError("the disk is full.")
        save(kind, path, data)

    monkeypatch.setattr(FileKind, "save", full)
    ran = play(FIRSTS, "hearts", *QUICK, "--out", tmp_path / "game.json")
    (kept,) = spare_folder.iterdir()
    assert str(kept) in ran.out and simcards.check(kept).legal


def test_cards_are_new_unless_a_seed_is_given(play):
    one, other = (play([], "hearts", "--seat", "0,1,2,3", "--json") for _ in range(2))
    assert one.json["hands"] != other.json["hands"]
    assert f"seed {one.json['seed']}" in one.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["harts"], "Did you mean 'hearts'"),
        (["nowhere.json"], "cannot read nowhere.json"),
        (["-"], "standard input is for the moves"),
        (["hearts", "--seat", "4"], "--seat must be"),
        (["hearts", "--deals", "2"], "one deal"),
        (["hearts", "--bots", "random,random"], "one for each of those 3"),
        (["hearts", "--out", ROOT / "README.md"], "would be lost"),
        ([ROOT / "examples" / "position.json"], "the hand of seat 1 is missing"),
        ([ROOT / "examples" / "position.json", "--rule", "passing=left"], "leave out --rule"),
    ],
)
def test_bad_requests(play, arguments, cause):
    assert play([], *arguments).refused(cause)


HAND = ("--hand", "0=2C 3C 4C 5C 6C 7C 8C 9C TC JC QS AH KH")


def test_an_illegal_line_is_explained_and_changes_nothing(play):
    lines = ["qs", "2d", "14", "zz", "?", "2c 3c", "hnit", "undo", "say 4", "", "\x1b[2J", "rules", "2♣"]
    ran = play(lines, "hearts", *QUICK, *HAND, "--json")
    for answer in (
        "Not Q♠: the first trick must be led with 2♣.",
        "Not 2♦: you do not hold that card.",
        "The list has no number 14.",
        "'zz' is not a card.",
        "ask the expert",
        "Not 3♣: your turn ends before that move.",
        "Did you mean `hint`?",
        "You have made no move in this deal.",
        "This game has no table talk.",
        "shoots the moon",
    ):
        assert answer in flat(ran.err)
    assert own_moves(ran.json, 0) == ["2c"] and "\x1b" not in ran.err


def test_undo_and_several_moves_on_a_line(play):
    passing = ("hearts", *QUICK, *HAND, "--rule", "passing=left", "--json")
    direct = play(["qs", "ah", "10 c"], *passing).json
    assert play(["qs ah kh", "undo", "pass TC"], *passing).json == direct
    assert play(["13, 11, 9"], *passing).json["moves"][9:12] == [[0, "pass:QS"], [0, "pass:KH"], [0, "pass:TC"]]


def test_a_number_is_a_bid_where_bids_are_numbers(play):
    ran = play(["2"], "spades", *QUICK, "--seat", 1, "--json")
    assert ran.json["moves"][0] == [1, "bid:2"]
    assert "(1)" not in ran.err.partition(">")[0]
    for line in ("5", "misère", "bid Misere", "bid:misere"):
        assert play([line], "bugami", *QUICK, "--seat", 1, "--json").json["moves"][0] == [1, "bid:misere"]


def test_words_of_the_card_table(play):
    assert play(["14", "nil"], "spades", *QUICK, "--seat", 1, "--json").json["moves"][0] == [1, "bid:0"]
    ran = play(["hand", "pass", "u", "(1)", "q"], "president", "--plugin", PRESIDENT, *QUICK, "--json")
    assert "You take back stop." in ran.err and len(own_moves(ran.json, 0)) == 1
    assert re.search(r"last +seat \d", ran.err)


def test_the_left_bower_is_sorted_among_the_trumps(play):
    ran = play([], "euchre", "--bots", "random", "--seed", 1)
    assert "the dealer must discard, to take up J♦" in ran.out
    assert "diamonds and J♥" in ran.out and "A♣   J♥   9♥   9♠ K♠" in ran.out


def test_ctrl_c_calls_off_a_hint_and_not_the_game(play, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("simcards.analyses.play.dialogue.advice_on", interrupted)
    assert "scores" in play(["hint", *FIRSTS], "hearts", *QUICK, "--json").json


def test_a_saved_game_is_rewritten_only_after_a_move(play, tmp_path):
    out = tmp_path / "game.json"
    play(["1"], "hearts", *QUICK, "--out", out)
    saved = out.read_text()
    assert "Go on with it" in play([], out, "--bots", "heuristic").out and out.read_text() == saved
    out.write_text(saved.replace("random", "my-bot"))
    assert play([], out).refused("Give its --plugin")


def test_talk_stands_on_the_board_and_goes_with_its_move(play):
    shown = flat(play(["say 4", "1", "undo"], "collusion", *QUICK).out)
    assert 'you last said "Who will take 4 each with me?"' in shown and "and what you said with it" in shown
    assert "None of these" not in play(["say 4"], "collusion", "--bots", "pact", "--seed", 0).out


def test_a_move_wins_over_a_command_of_its_name(play):
    ran = play(["hint", "/undo", "low"], "blab", "--plugin", BLAB, "--seat", "0,1,2", "--json")
    assert ran.json["moves"] == [[0, "wish:hint"], [1, "wish:low"]]
    assert "You have made no move" in ran.err


def test_a_person_talks_and_is_heard_after_a_break(play, tmp_path):
    start = ("collusion", "--bots", "pact", "--no-review", "--seed", 0)
    opening = play([], *start, "--json").json
    _, partner, offer = opening["talk"][0]
    aim = re.search(r"take (\d+)", offer)[1]
    lines = ["say nonsense", f"say {aim} with 0", f"say {aim} with {partner}, lead hearts", *FIRSTS]
    whole = play(lines, *start, "--json")
    assert "does not follow that" in whole.err and "one of the other seats" in whole.err
    assert [0, f"Agreed, seat {partner}: {aim} each. Lead hearts, please."] in [line[1:] for line in whole.json["talk"]]
    assert any("seat 0" in text.lower() for _, _, text in whole.json["talk"])
    play(lines[:5], *start, "--out", tmp_path / "game.json")
    assert play(FIRSTS, tmp_path / "game.json", "--no-review", "--json").json == whole.json


@pytest.mark.parametrize(
    ("game", "rules", "plugin"),
    [
        ("hearts", {"passing": "across"}, None),
        ("euchre", {}, None),
        ("briscola", {}, None),
        ("crazy-eights", {}, None),
        ("nogas", {"contract": "fun"}, None),
        ("oh-hell", {"size": 3}, OH_HELL),
        ("blab", {}, BLAB),
    ],
)
def test_a_seat_is_shown_no_card_that_it_has_not_seen(game, rules, plugin):
    in_hand = simcards.deal(game, rules=rules, plugin=plugin, start=1)
    setup = in_hand._state.setup
    screen = Screen(setup, (0,), Style(setup.pack, Terminal(encoding="ascii")))
    while not in_hand.over:
        seat, view = in_hand.turn, in_hand.view(in_hand.turn)
        if len(view.moves) < 16 or len(view.moves) % 7 == 0:
            board = Board(in_hand._state, 0, seat)
            shown = [*(screen.event(event, seat) for event in board.events), screen.board(board)]
            cards = set(re.findall(r"\b(?:10|[2-9JQKA])[CDHS]\b", "\n".join(shown)))
            seen = {*view.hand, *view.dealt, *view.seen, *(move[-2:] for _, move in view.moves)}
            if game == "euchre":  # naming trumps names the other jack of their colour
                seen |= {"JC", "JD", "JH", "JS"}
            assert set(view.hand) <= {card.replace("10", "T") for card in cards} <= seen
        in_hand.push(in_hand.legal_moves[0])


def test_a_narrator_that_tells_secrets_is_cut_short(play):
    hands = ("--hand", "0=2C 3C 4C", "--hand", "1=5C 6C 7D", "--hand", "2=AS KS QS")
    ran = play(
        ["high", "low", "low", "2c", "5c", "as", "3c", "7d"], "blab", "--plugin", BLAB, "--seat", "0,1,2", *hands
    )
    second_seat = [part for part in ran.out.split("It is the turn of seat ") if part.startswith("1")]
    assert "a wish is made" in second_seat[0] and "it is high" not in second_seat[0]
    assert "a card is buried" in second_seat[1]
    assert "it is 5♣" in second_seat[2] and "Not 7♦: the rules do not allow it here." in second_seat[2]
    assert not re.search("2♣|♠", "".join(second_seat))


def test_bids_stay_sealed_and_passed_cards_are_told(play):
    assert re.search(r"bid +\? +\? +\?\nyour hand", play([], "bugami", *QUICK).out)
    ran = play(["1 2 3"], "hearts", *QUICK, "--rule", "passing=left", "--json")
    from_the_right = [move[5:].replace("T", "10") for _, move in ran.json["moves"][6:9]]
    received = re.search(r"(\S+ \S+ \S+) to seat 0 \(you\)", ran.err)[1].translate(str.maketrans("♣♦♥♠", "CDHS"))
    assert sorted(received.split()) == sorted(from_the_right)


@pytest.mark.parametrize(
    ("game", "expected"),
    {"hearts": True, "briscola": True, "mismatch": True, "spades": False, "bugami": False, "collusion": False}.items(),
)
def test_points_so_far_are_only_for_games_that_score_trick_by_trick(game, expected):
    assert scores_by_trick(make_setup(game)) == expected


def at_a_terminal(monkeypatch, lines, encoding="utf-8", **flags):
    screen = Terminal(encoding=encoding)
    monkeypatch.setattr(sys, "stdin", Terminal("".join(f"{line}\n" for line in lines)))
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setenv("TERM", "xterm")
    simcards.play("hearts", bots="random", seed=0, hands={0: HAND[1][2:]}, **flags)
    return screen.shown()


def test_colour_and_symbols_only_where_they_can_be_shown(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[31mA♥" in at_a_terminal(monkeypatch, [])
    monkeypatch.setenv("NO_COLOR", "1")
    plain = at_a_terminal(monkeypatch, [], "ascii")
    assert "10C JC   KH AH   QS" in plain and "\x1b" not in plain


def test_the_screen_is_cleared_between_people(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    first, second, after_stopping = at_a_terminal(monkeypatch, ["", "2c", ""], seat=[0, 1]).split(CLEAR_SCREEN)
    assert "Q♠" in first and "Q♠" not in second
    assert second.index("Pass the keyboard to seat 1") < second.index("your hand")
    assert after_stopping == ""


@pytest.mark.slow
def test_no_key_recalls_what_the_last_person_typed(tmp_path):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "play", "bugami", "--seat", "1,2", *QUICK, "--out", tmp_path / "game.json"]
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "env": os.environ | {"TERM": "xterm"}}

    def answer(keys, awaited):
        os.write(ours, keys.encode())
        shown = b""
        while awaited.encode() not in shown:
            shown += os.read(ours, 10_000)
        return shown.decode()

    up, erase_line, paste = "\x1b[A", "\x15", "\x19"
    with subprocess.Popen(command, **terminal) as process:
        try:
            answer("", "presses Enter")
            answer("\n", "\n> ")
            answer(f"misere{erase_line}misere\n", "presses Enter")
            assert "misere" not in answer(f"{up}{paste}\n", "your hand").partition("your hand")[0]
        finally:
            process.kill()


@pytest.mark.slow
def test_the_review_names_a_blunder_and_no_move_that_cost_nothing(monkeypatch, capsys):
    """Seat 0 can duck under the king of spades, and takes the queen with the Ace."""
    hands = ["AS 2S 3C 4C 5C 2D 3D 4D 5D 2H 3H 4H 5H", "2C AC KC QC JC TC 9C 8C 7C 6C 3S AH KH"]
    hands += ["KS JS TS 9S 8S AD KD QD JD QH JH TH 9H", "QS 7S 6S 5S 4S TD 9D 8D 7D 6D 8H 7H 6H"]
    moves = [[1, "2C"], [2, "AD"], [3, "TD"], [0, "5C"], [0, "2D"], [1, "AH"], [2, "JD"], [3, "6D"]]
    moves += [[2, "KS"], [3, "QS"]]
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "30000")  # with less, it plays on differently after equal cards
    monkeypatch.setattr(sys, "stdin", io.StringIO("hint\nas\n" + "1\n" * 10))
    result = simcards.play({"game": "hearts", "hands": hands, "moves": moves}, bots="heuristic", seed=0)
    shown, worst = flat(capsys.readouterr().out), result.costly_moves.row(0, named=True)
    assert "The expert would choose 2♠: 2♠ takes the trick in none of 400 tries" in shown
    assert (worst["move"], worst["better"], worst["moves_before"]) == ("AS", "2S", 10)
    assert 5 < worst["low"] < worst["mean"] < worst["high"] < 26
    assert "trick 3 A♠ in place of 2♠" in shown
    assert result.costly_moves["low"].min() > 0 and "5C" not in result.costly_moves["move"]
    assert result.over and result.scores == result.record["scores"]


@pytest.mark.slow
def test_a_python_bot_can_sit_in(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n" * 20))
    result = simcards.play("hearts", bots=lambda view: view.legal_moves[-1], seed=0, review=False)
    assert result.over and simcards.check(result.record).legal


@pytest.mark.slow
def test_a_game_that_the_expert_cannot_search_goes_on_without_hint_or_review(play, monkeypatch):
    def refuse(*_):
        raise simcards.InputError("no world fits.")

    monkeypatch.setattr("simcards.stepping.bot_query.BotQuery.values", refuse)
    ran = play(["hint", "1"], "under-the-cup", "--plugin", DICE, "--bots", "random", "--seed", 0)
    shown = flat(ran.out)
    assert ran.status == 0, ran.err
    assert shown.index("The expert cannot play this game") < shown.index("The expert cannot review this game")


@pytest.mark.slow
def test_advice_keeps_its_values_when_it_is_pickled():
    advice = simcards.deal("hearts").advise("mc:2")
    twin = pickle.loads(pickle.dumps(advice))
    assert (twin, twin.seat) == (advice, advice.seat)
    assert twin.values.equals(advice.values)
    assert pickle.loads(pickle.dumps(advice)).to_dict() == advice.to_dict()
