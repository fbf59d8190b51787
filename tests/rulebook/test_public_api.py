"""Our own games are examples that users can copy."""

import ast

import pytest
from conftest import ROOT

import simcards.plugin

MODULES = sorted((ROOT / "simcards" / "rulebook").glob("*.py"))


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_they_use_only_the_public_api(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("simcards"):
            assert node.module == "simcards.plugin" or node.module.startswith("simcards.rulebook.")
        if isinstance(node, ast.Import):
            assert all(one.name == "simcards.plugin" or not one.name.startswith("simcards") for one in node.names)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            if node.value.id == "sc":
                assert node.attr in simcards.plugin.__all__
            if node.value.id in ("view", "game"):
                assert not node.attr.startswith("_")
