"""Read raw scans, refusing those that cannot be registered."""

from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.errors import InputError
from voxdecode.inputs.bold.registrable import require_registrable
from voxdecode.inputs.images import each_volume, open_image, open_volume, read_voxels
from voxdecode.preprocess.volumes import Volume


def read_anatomy(path: str) -> Volume:
    image = open_volume(path)
    require_registrable(image)
    return Volume(_finite(read_voxels(image), f"{path}: it"), image.affine)


class Series:
    """The volumes of one run. Each pass reads them from disk, one at a time."""

    def __init__(self, path: str) -> None:
        self.path, self.image = path, open_image(path)
        require_registrable(self.image)

    def __len__(self) -> int:
        return int(self.image.shape[3])

    def __iter__(self) -> Iterator[Volume]:
        for t, values in enumerate(each_volume(self.image)):
            yield Volume(_finite(values, self.place(t)), self.image.affine)

    def place(self, t: int) -> str:
        """Name a volume in a message."""
        return f"{self.path}: volume {t + 1} of {len(self)}"


def _finite(values: Floats, place: str) -> Floats:
    """Some tools write NaN outside the head."""
    finite = np.nan_to_num(values, posinf=0, neginf=0)
    if np.ptp(finite) == 0:
        raise InputError(f"{place} is blank. Convert the scan again, or leave it out.")
    return finite
