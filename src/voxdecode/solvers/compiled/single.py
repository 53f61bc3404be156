"""Constants and decorators for float32 kernels, where one float64 would halve the vector width."""

from typing import Any

import numpy as np
from numba import njit

from voxdecode.solvers.compiled.jit import LEAN, cached

f32 = np.float32
ZERO, HALF, ONE, TWO, TINY = f32(0), f32(0.5), f32(1), f32(2), f32(1e-36)
compiled = cached(fastmath=True, error_model="numpy")
lean = cached(fastmath=True, **LEAN)
inlined = njit(inline="always", fastmath=True, error_model="numpy")


@inlined
def is_finite(x: Any) -> Any:
    """Read it off the bits, since fastmath takes it for granted."""
    return f32(x).view(np.uint32) & 0x7FFFFFFF < 0x7F800000


@inlined
def bits(x: Any) -> Any:
    """Positive floats' bits sort as they do, and a loop that finds their maximum vectorises."""
    return f32(x).view(np.int32)
