"""How kernels are compiled and cached."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import ROOT, needs_servers

FITS = """
import json
from support import fit_frame, noisy_frame

found = {}
for params in ({}, {"preset": "paper"}, {"algorithm": "gp"}):
    result = fit_frame(noisy_frame(), **params)
    found[str(params)] = {
        "front": [(model.expression, model.selected) for model in result.models],
        "history": [generation.model_dump() for generation in result.history],
    }
print(json.dumps(found))
"""


def fits_in_a_new_process(cache):
    environment = os.environ | {"BIOGP_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", FITS]
    return json.loads(subprocess.check_output(command, env=environment, cwd=ROOT / "tests"))


@needs_servers
def test_a_seed_gives_the_same_fits_from_an_empty_a_full_and_a_half_filled_cache(tmp_path):
    with ThreadPoolExecutor() as threads:  # one compiles, and the other waits for it
        compiled, beside = threads.map(fits_in_a_new_process, [tmp_path, tmp_path])
    assert beside == compiled
    assert fits_in_a_new_process(tmp_path) == compiled

    # These are then compiled beside loaded entries that share kernels with them.
    for entry in ("evolve", "begin", "end"):
        (index,) = tmp_path.glob(f"kernels-*/*.{entry}-*.nbi")
        index.unlink()
    assert fits_in_a_new_process(tmp_path) == compiled
