"""The Neurosynth decoder, built on first use and kept in the cache."""

import hashlib
from contextlib import suppress

from voxdecode.across.decoders.saved import Decoder, load_decoder
from voxdecode.errors import InputError
from voxdecode.sources.download.place import Place
from voxdecode.sources.facts import NEUROSYNTH_TOPICS

RECIPE = 1  # raise this whenever the same files would give another decoder


def neurosynth_decoder(place: Place) -> Decoder:
    names = hashlib.sha256(NEUROSYNTH_TOPICS.read_bytes()).hexdigest()[:8]
    path = place.folder("neurosynth") / f"decoder-{RECIPE}-{names}.npz"
    with suppress(InputError):  # it is not there yet, or damaged
        return load_decoder(path)

    from voxdecode.across.decoders.literature import build_into_cache  # slow to import

    build_into_cache(place, path.name)
    return load_decoder(path)
