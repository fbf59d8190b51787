"""The key of a game's compiled code changes with all that the code or a policy depends on, and with nothing else."""

import pytest

from simcards.catalog import plugins, registry
from simcards.engine import parts

GAME = """\
import simcards.plugin as sc
class Mine(sc.TrickGame):
    name = "mine"
    spare: int = sc.field(fact="unused")
    def score_range(self):
        return 0, 13
    def score(self, seat):
        return self.tricks[seat]
@sc.feature(Mine, "aces", values=5)
def aces(view, hand, move):
    return sc.count(hand & sc.ranks("A"))
"""


def digest(path, text):
    path.write_text(text)
    return parts.code_digest(registry.definition("mine", plugins.read_plugins(path)))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return digest(tmp_path_factory.mktemp("original") / "mine.py", GAME)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('ranks("A")', 'ranks("K")'),
        ("values=5", "values=4"),
        ('@sc.feature(Mine, "aces", values=5)', ""),
        ("spare", "other"),
        ("spare: int", "spare: sc.Cards"),
        ("field(", "field(secret=True, "),
    ],
)
def test_an_edit_to_a_feature_or_a_field_changes_a_plugins_key(tmp_path, original, old, new):
    assert digest(tmp_path / "mine.py", GAME.replace(old, new)) != original


@pytest.mark.slow
def test_a_comment_a_description_and_the_files_place_do_not(tmp_path, original):
    assert digest(tmp_path / "moved.py", "# A comment.\n" + GAME.replace("unused", "still unused")) == original


def test_a_built_in_game_is_keyed_by_its_own_files_and_those_that_they_import():
    def files(definition):
        return [name.removeprefix("rulebook/").removesuffix(".py") for name in parts._rulebook_files(definition)]

    collusion = registry.definition("collusion")
    assert files(registry.definition("spades")) == ["spades"]
    assert files(collusion) == ["collusion", "collusion_bots", "collusion_pact_bots", "tactics"]
    assert parts.code_digest(collusion) != parts.code_digest(registry.bare(collusion))
