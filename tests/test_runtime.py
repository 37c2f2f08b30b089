"""Kernels, their stored machine code, and the limit on BLAS threads."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from pipeline.cards.dealing import lowest_card
from pipeline.runtime.blas import one_blas_thread
from pipeline.runtime.jit import kernel
from tests.support import call_json, vpoker

CALLER = """
from callee import FACTOR, shifted
from pipeline.runtime.jit import kernel

@kernel
def scaled(number):
    return FACTOR * shifted(number)

print(scaled(1))
"""
CALLEE = """
from pipeline.runtime.jit import inlined
from settings import FACTOR

@inlined
def shifted(number):
    return number + {}
"""


def test_an_edit_to_a_callee_or_a_constant_in_another_file_takes_effect():
    def result(factor, shift):
        Path("caller.py").write_text(CALLER)
        Path("callee.py").write_text(CALLEE.format(shift))
        Path("settings.py").write_text(f"FACTOR = {factor}")
        return int(subprocess.check_output([sys.executable, "-B", "caller.py"]))

    assert [result(2, 1), result(2, 2), result(3, 2)] == [4, 6, 9]


def test_a_short_deck_is_solved_alike_without_compiling(tmp_path):
    """The ordinary game needs no kernel, but one with a memory does."""
    pays = '[pays]\n"Four of a Kind" = 4\n"Full House" = 2\n'
    multipliers = '[ultimate_x]\nplays = 1\nmultipliers = { "Four of a Kind" = 2, "Full House" = 5 }'
    Path("short.toml").write_text(f'wild = []\nwithout = ["2-T"]\n{pays}{multipliers}')
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1", "VPOKER_CACHE": str(tmp_path / "cache")}
    question = "analyze", "short.toml"
    interpreted = vpoker(*question, "--json", env=environment)
    assert "Compiling" not in interpreted.stderr
    assert json.loads(interpreted.stdout)["rtp"] == pytest.approx(call_json(*question)["rtp"], abs=1e-12)


def test_the_lowest_card_of_a_mask():
    assert [lowest_card(1 << card | 1 << 62) for card in range(62)] == list(range(62))


def test_overlapping_calls_give_the_caller_its_blas_threads_back():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if "numpy" in library["filepath"]}

    entered, may_leave = threading.Event(), threading.Event()

    def other_call():
        with one_blas_thread():
            entered.set()
            may_leave.wait()

    if (usual := threads()) == {1}:
        pytest.skip("NumPy has only one thread here")
    with one_blas_thread():
        (other := threading.Thread(target=other_call)).start()
        entered.wait()
    while_other_runs = threads()
    may_leave.set()
    other.join()
    assert (while_other_runs, threads()) == ({1}, usual)


def test_a_blas_that_loads_during_a_call_has_one_thread_and_then_its_own():
    script = """
import os, threadpoolctl
from pipeline.runtime.blas import one_blas_thread
def threads(): return {each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"}
import numpy
before = threads()
with one_blas_thread():
    import scipy.linalg
    assert threads() == {1}
assert threads() == before and "OPENBLAS_NUM_THREADS" not in os.environ
"""
    environment = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    assert subprocess.run([sys.executable, "-c", script], env=environment, check=False).returncode == 0


def test_a_kernel_runs_with_no_room_for_temporary_files(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "no such folder")
    assert kernel(_doubled)(21) == 42


def test_a_kernel_has_code_for_each_kind_of_array():
    doubled, square = kernel(_doubled), np.arange(4).reshape(2, 2)
    for array in (square, square.T, square / 4, square[:, 0]):
        assert doubled(array).tolist() == (array + array).tolist()


def _doubled(number):
    return 2 * number
