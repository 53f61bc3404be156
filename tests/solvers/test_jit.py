import subprocess
import sys

DECODE = """
import sys
import numpy as np
from voxdecode.across.multilabel.nested import Training, fit_outer_fold
from voxdecode.within.decode import leave_one_run_out, predict

maps, samples = np.random.default_rng(0).standard_normal((30, 90)), np.arange(30)
predict(maps, samples[None] % 2, leave_one_run_out(samples // 6))
fit_outer_fold("logistic", maps @ maps.T, maps[None, :, :2] > 0, samples % 6 - 1, Training(), [])
print("scipy.linalg" in sys.modules)
"""


def test_compiled_kernels_load_without_the_compilers_imports():
    for _ in range(2):  # the first run may have to compile
        imported = subprocess.check_output([sys.executable, "-c", DECODE], text=True)
    assert imported.strip() == "False"


def test_a_cache_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    done = subprocess.run([sys.executable, "-c", DECODE], capture_output=True, text=True)
    assert "Set NUMBA_CACHE_DIR" in done.stderr
