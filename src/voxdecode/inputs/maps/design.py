"""Which samples there are, how they group, and their labels."""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import ArrayRecord, Bools, Strings


@dataclass(frozen=True)
class Design(ArrayRecord):
    """One entry per sample, in the order of the samples table.

    A subject or contrast that several studies name is one group, so no fold can separate it.
    """

    ids: Strings
    contrasts: Strings
    subjects: Strings  # without a `subject` column, each map is its own subject
    studies: Strings  # without a `study` column, all are one study
    labels: Strings  # the names, most prevalent first
    truth: Bools  # (sample, label)

    @property
    def contrast_studies(self) -> Strings:
        """For each sample, all the studies that hold its contrast, as one name.

        Only contrasts that the same studies hold share their study effects, and are exchangeable.
        """
        held_by = {
            contrast: "\t".join(np.unique(self.studies[self.contrasts == contrast]))
            for contrast in set(self.contrasts)
        }
        return np.array([held_by[contrast] for contrast in self.contrasts])
