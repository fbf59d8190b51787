"""Reading and checking claims files, with no game played."""

import contextlib

import pytest

from simcards.analyses.claims.parsing import CLAIM_KEYS, Context, parse_claims
from simcards.analyses.claims.sources import read_tables
from simcards.catalog.callables import Callables
from simcards.support.errors import InputError


@pytest.fixture
def read(tmp_path):
    def claim(text):
        (tmp_path / "c.toml").write_text(f"[[claim]]\n{text}", "utf-8")
        return parse_claims(read_tables(tmp_path / "c.toml"), Context(0, (), Callables()), "c.toml")[0]

    return claim


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a." * 4000 + "a = 1", "dotted parts"),
        ("'a' . " * 4000 + "a = 1", "dotted parts"),
        ('x = """a""""\n[' + '"a".' * 4000 + "a]", "dotted parts"),
        ("x = " + "[" * 50_000, "nests too deeply"),
        ("x = " + "[" * 100 + "]" * 100, "nests more than"),
        ("x = 0x" + "f" * 100_000, "a number below"),
        ("x = " + '"""\\' * 100_000, "not valid TOML"),
        ("above = 30%", "0.05"),
        ("above = 0,3", "no comma"),
        ("above = –3", "plain hyphen"),
        ("id = “mine”", "straight quotes"),
        ("aside = True", "small letters"),
    ],
    ids=lambda text: text[:16],
)
def test_bad_toml_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_dots_in_text_and_comments_are_no_keys(read):
    dots = "a." * 50
    claim = read(f'id = "x" # {dots}\ngame = "hearts"\nalways = "true"\ntext = "\\"{dots}"\nsource = """\n{dots}"""')
    assert (claim.text, claim.source) == (f'"{dots}', dots)


ODD = ["1979-05-27", "07:32:00", "nan", "-1", "1.5", "true", '""', '"\\u0000"', "[]", "[[1]]", "[true, 2]", "{}"]
ODD += ["[{ name = 'a', rules = 1 }]", "{ 0 = [[]] }", "{ 0 = 5 }", "{ game = [{}] }", "{ players = [[3]] }"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [{"mean": '"score_0"'}, {"hero": '"random"'}])
def test_any_value_at_any_key_is_taken_or_refused(read, kind):
    sound = {"id": '"x"', "game": '"hearts"', "above": "1"} | kind
    refused = 0
    for key in CLAIM_KEYS:
        for value in ODD:
            refused += 1
            with contextlib.suppress(InputError):
                claim = read("\n".join(f"{name} = {text}" for name, text in (sound | {key: value}).items()))
                assert claim.parts[0].terms[0].setups  # which checks the bots
                refused -= 1
    assert 0.9 < refused / len(CLAIM_KEYS) / len(ODD) < 1


MISMATCH = 'id = "x"\ngame = "mismatch"\nmean = "score_0"\nabove = 1\nrules = { Rank_Pair = 20 }\n'


@pytest.mark.parametrize(
    ("versus", "rules"),
    [
        ('game = "Mismatch"', {"rank_pair": 20}),
        ('Game = "hearts"', {}),
        ("rank-pair = 0", {"rank_pair": 0}),
        ("rules = { double_runs = false }", {"rank_pair": 20}),
    ],
)
def test_overrides_in_any_spelling(read, versus, rules):
    changed = read(f"{MISMATCH}versus = {{ {versus} }}").parts[0].terms[1].setup.changed_rules
    assert {name: value for name, value in changed.items() if name == "rank_pair"} == rules


def test_a_key_given_in_two_spellings_is_refused(read):
    with pytest.raises(InputError, match="`above` is given twice"):
        read(f"{MISMATCH}[[claim.part]]\nName = 'a'\nabove = 2\nAbove = 3")
