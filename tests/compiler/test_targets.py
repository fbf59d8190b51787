"""The path and width that a CPU gets. `make portability` runs them on Arm."""

import pytest

from simcards.compiler.backend import native


@pytest.mark.parametrize(
    ("triple", "cpu", "takes_lanes"),
    [("arm64-apple-darwin24.0.0", "apple-m3", True), ("aarch64-unknown-linux-gnu", "neoverse-n1", False)],
)
def test_arm(monkeypatch, triple, cpu, takes_lanes):
    monkeypatch.setattr(native.llvm, "get_process_triple", lambda: triple)
    monkeypatch.setattr(native, "_cpu", lambda: (cpu, ""))
    monkeypatch.setattr(native, "_instructions", lambda: "add v0.2d, v0.2d, v1.2d")
    assert (native.use_lanes(), native.target(True).width, native.target(False).width) == (takes_lanes, 4, 1)
    monkeypatch.setenv("SIMCARDS_PATH", "scalar" if takes_lanes else "lanes")
    assert native.use_lanes() != takes_lanes
