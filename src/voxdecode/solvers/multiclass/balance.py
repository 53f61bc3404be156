"""How ridge weighs classes equally, although its hat weights never see a label.

A class's score is the mean of its samples' hat weights, not their sum, and it is measured from the
mean of the classes' means. With equal classes, that is least squares on +-1 targets.
"""

import numpy as np

from voxdecode.arrays import Floats

# Up to this ratio of counts, the training mean stands for the balanced one. That moves a boundary
# by 6% of the way between two classes at most, and spares a cost quadratic in the samples.
NEARLY_EQUAL = 1.25


def class_weights(counts: Floats) -> tuple[Floats, Floats]:
    """From (..., class) training counts, return each class's scale, and its samples' pull.

    The step from the training mean to the balanced mean is the sum of centred samples times pulls.
    """
    present = counts > 0
    pulls = present / np.maximum(counts, 1) / present.sum(axis=-1, keepdims=True)
    fewest = counts.min(axis=-1, where=present, initial=np.inf, keepdims=True)
    unequal = counts.max(axis=-1, keepdims=True) > NEARLY_EQUAL * fewest
    return pulls * counts.sum(axis=-1, keepdims=True), pulls * unequal
