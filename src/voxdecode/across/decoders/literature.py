"""The decoder that Neurosynth's papers train, for maps of any experiment."""

import sys
from contextlib import redirect_stdout
from io import BytesIO

import numpy as np
from scipy.stats import zscore

from voxdecode.across.decoders.predictors import LinearPredictor, lengths
from voxdecode.across.decoders.saved import Decoder
from voxdecode.arrays import Floats
from voxdecode.data.pooling import Pooling
from voxdecode.solvers.one_vs_all.basis import factorise_rows
from voxdecode.solvers.one_vs_all.ridge import ridge_weights
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.download.place import Place
from voxdecode.sources.neurosynth.papers import grey_matter_pooling, read_papers
from voxdecode.sources.neurosynth.topics import CREDIT, topic_kinds

PENALTY = 30  # in units of the maps' spread
THRESHOLD = 0.5  # standard deviations above the average paper


def literature_decoder(maps: Floats, topic_weights: Floats, pooling: Pooling) -> Decoder:
    """Fit ridge regression to (paper, topic) weights, which say more than labels cut from them.

    Each topic's weights are standardised, so scores compare across topics, and those that the
    brain says little about stay near the average.
    """
    unit = maps / lengths(maps, unit=True)[:, None]
    mean, targets = unit.mean(axis=0), zscore(np.sqrt(topic_weights)).T
    basis, axes = factorise_rows(unit - mean)
    cost = 0.5 / (PENALTY * basis.spectrum.sum() / len(maps))
    weights = ridge_weights(basis, targets, np.array([cost]))[0] @ axes.T
    predictor, kinds = LinearPredictor(weights, -weights @ mean - THRESHOLD, True), topic_kinds()
    labels = kinds.index.to_numpy(str)
    return Decoder(
        "ridge", labels, predictor, pooling.fine, False, mean, pooling, kinds.to_numpy(str), CREDIT
    )


def build_into_cache(place: Place, name: str) -> None:
    """Standard output is the ranking's, so progress goes to standard error."""
    archive = Archive("neurosynth", place)
    with redirect_stdout(sys.stderr):
        print("Building the Neurosynth decoder, once. 1/3: preparing the brain's grid.")
        pooling = grey_matter_pooling()
        print("2/3: reading the papers, and turning their peaks into maps.")
        papers = read_papers(archive, pooling)
        print(f"3/3: training on {len(papers.maps):,} papers.")
        literature_decoder(papers.maps, papers.weights, pooling).save(file := BytesIO())
        archive.store(name, file.getvalue())
        print(f"Saved as {archive.folder / name}.")
