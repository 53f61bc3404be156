"""Images to arrays: masked maps, Gram matrices and voxel patterns."""
