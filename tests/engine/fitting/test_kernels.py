"""Kernels are ready before a fit's clock starts."""

import subprocess
import sys

from biogp.engine.fitting import second_process
from biogp.engine.fitting.solve import load_kernels, warm_up
from biogp.engine.search.runtime import jit
from support import ROOT, fit_frame, noisy_frame

WARM_START = """
from threadpoolctl import threadpool_info
from biogp.engine.fitting import solve
from biogp.engine.search.runtime.jit import ENTRIES

solve.warm_up()
assert ENTRIES["breed"].signatures and not ENTRIES["evolve"].signatures
import scipy.linalg
assert len(solve._libraries().info()) == len(threadpool_info())
"""


def signatures():
    return {name: list(entry.signatures) for name, entry in jit.ENTRIES.items()}


def test_fits_call_the_entries_with_the_types_of_their_annotations():
    load_kernels("bioagp")
    load_kernels("gp")
    ready = signatures()
    fit_frame(noisy_frame(), guesses=["1"])
    for params in ({"preset": "paper"}, {"algorithm": "gp"}):
        fit_frame(noisy_frame(), search={"prey": 8, "generations": 12}, **params)
    assert signatures() == ready


def test_a_warm_start_leaves_out_gp_and_can_limit_every_blas():
    warm_up()
    subprocess.run([sys.executable, "-c", WARM_START], cwd=ROOT, check=True)


def test_a_second_process_compiles_just_what_it_is_given(monkeypatch, tmp_path):
    monkeypatch.setenv("BIOGP_CACHE_DIR", str(tmp_path))
    with second_process.compiling(["linearise"]) as process:
        assert process.wait() == 0
    (compiled,) = tmp_path.glob("kernels-*/*.nbc")
    assert compiled.name.startswith("descent.linearise-")


def test_a_second_process_is_ended_on_leaving(monkeypatch, tmp_path):
    monkeypatch.setenv("BIOGP_CACHE_DIR", str(tmp_path))
    with second_process.compiling(["linearise"]) as process:
        pass
    assert process.returncode < 0
