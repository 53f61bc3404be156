"""Compile kernels into a cache that jobs on different machines can share."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

# For kernels that allocate nothing: counting references to arrays would cost more than their work.
LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def cached(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """As ``njit(cache=True, **options)``, in the folder of this processor and this code."""

    def decorate(function: Callable[..., Any]) -> Any:
        kernel: Any = numba.njit(**options)(function)
        config: Any = numba.config  # its settings are made at run time
        usual, config.CACHE_DIR = config.CACHE_DIR, _folder()
        try:
            kernel._cache = _QuickCache(function)
        finally:
            config.CACHE_DIR = usual
        return kernel

    return decorate


class _QuickCache(FunctionCache):
    """numba's cache first imports all that compiling needs, which is half of a job's start-up."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        found = self._load_overload(sig, target_context)
        # Jobs that save two signatures at the same moment can pick one file name for both.
        return found if found and found.signature.args == tuple(sig) else None


@cache
def _folder() -> str:
    """In one folder, two kinds of processor that compile at once can swap their machine code.

    numba also misses edits to any file but the kernel's own, so all the solvers are in the name.
    """
    name = hashlib.sha256(binding.get_host_cpu_name().encode())
    name.update(numba.core.codegen.get_host_cpu_features().encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        name.update(source.read_bytes())
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("voxdecode") / "numba")
    return str(root / name.hexdigest()[:16])
