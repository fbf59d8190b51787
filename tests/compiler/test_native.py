"""The target that a CPU gets, the keys of cached code, and loading. `make portability` runs Arm's code itself."""

import errno

import pytest

from simcards import InputError
from simcards.compiler.backend import native

ANSWER = "define i64 @answer() {\n  ret i64 42\n}\ndefine i64 @other() {\n  ret i64 7\n}\n"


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


def test_a_system_that_forbids_executable_memory_is_named_as_the_cause(monkeypatch):
    def forbidden():
        raise OSError(errno.EACCES, "cannot allocate executable memory")

    monkeypatch.setattr(native.llvm, "check_jit_execution", forbidden)
    with pytest.raises(InputError, match=r"forbids executable memory \(Permission denied\)"):
        native.link([native.compile_text(ANSWER, ("answer",))])


def test_code_is_compiled_again_when_anything_that_decides_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMCARDS_CACHE_DIR", str(tmp_path))

    def compiles(key="key", exports=("answer",), pipeline=native.QUICK):
        asked = []
        native.object_file(key, "a test", exports, lambda: asked.append(key) or (ANSWER, ()), pipeline)
        return bool(asked)

    assert compiles()
    assert not compiles()
    assert compiles(key="another") and compiles(exports=("other",)) and compiles(pipeline=native.FULL)
    for owner, name, value in [
        (native, "_cpu", lambda: ("generic", "")),
        (native, "_OWN_DIGEST", "another compiler"),
        (native.llvmlite, "__version__", "0.0"),
        (native.llvm, "llvm_version_info", (1, 0, 0)),
    ]:
        monkeypatch.setattr(owner, name, value)
        assert compiles(), name
