"""Compile kernels into a cache that jobs on different machines can share."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from voxdecode.errors import InputError

CONFIG: Any = numba.config  # its settings are made at run time
FEATURES = get_host_cpu_features() if CONFIG.CPU_FEATURES is None else CONFIG.CPU_FEATURES
# For kernels that allocate nothing: counting references to arrays would cost more than their work.
LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def cached(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """As ``njit(cache=True, **options)``, in the folder of this processor and this code."""

    def decorate(function: Callable[..., Any]) -> Any:
        kernel: Any = numba.njit(**options)(function)
        usual, CONFIG.CACHE_DIR = CONFIG.CACHE_DIR, _folder(Path(inspect.getfile(function)).parent)
        try:
            kernel._cache = _QuickCache(function)
        finally:
            CONFIG.CACHE_DIR = usual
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
def _folder(package: Path) -> str:
    """In one folder, two kinds of processor that compile at once can swap their machine code.

    numba also misses edits to any file but the kernel's own, so its whole package is in the name.
    """
    name = hashlib.sha256(f"{CONFIG.CPU_NAME or binding.get_host_cpu_name()} {FEATURES}".encode())
    for source in sorted({*Path(__file__).parent.glob("*.py"), *package.glob("*.py")}):
        name.update(source.read_bytes())
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("voxdecode") / "numba")
    folder = root / name.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Compiled code cannot be kept in {root}: {error.strerror}. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to."
        ) from error
    return str(folder)
