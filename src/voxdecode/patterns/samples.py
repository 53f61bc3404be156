"""One subject's labelled voxel patterns."""

from dataclasses import dataclass, replace

from voxdecode.arrays import ArrayRecord, Floats, Ints, Strings


@dataclass(frozen=True)
class Patterns(ArrayRecord):
    """Samples are in time order within each run."""

    values: Floats  # (sample, voxel), float32, finite
    conditions: Strings  # (sample,)
    runs: Ints  # (sample,), from 0
    blocks: Ints  # (sample,), from 0 across runs; a block's samples are relabelled together
    block_conditions: Strings  # (block,) as planned, with the blocks that censoring emptied
    block_runs: Ints  # (block,)
    sessions: Strings  # (sample,)
    tasks: Strings  # (sample,)
    times: Floats  # (sample,) seconds into the run; NaN where unknown
    motion: Floats  # (sample, 6), or (sample, 0) without motion estimates
    global_signal: Floats  # (sample, 1)
    voxels: Ints  # (voxel, 3) indices into the grid
    affine: Floats  # (4, 4) of the grid
    shape: Ints  # (3,) of the grid

    def in_voxels(self, columns: Ints) -> "Patterns":
        return replace(self, values=self.values[:, columns], voxels=self.voxels[columns])
