"""Random streams that depend on the seed and their purpose alone."""

import hashlib
import json

import numpy as np


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """Return the stream for one purpose, such as ``generator(0, "permutation", "study", 17)``.

    Naming each stream keeps results the same however the work is cut into jobs.
    """
    name = json.dumps([str(part) for part in (seed, *purpose)])
    return np.random.default_rng(int.from_bytes(hashlib.sha256(name.encode()).digest()))
