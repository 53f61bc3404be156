title: Searchlight analyses
properties:
  radius:
    description: The spheres' radius in millimetres.
    type: number
    exclusiveMinimum: 0
    maximum: 100
    default: 6
  classifier:
    description: The classifier in each sphere. Only `ridge` is fast enough to permute a whole brain on one machine.
    enum: [ridge, svm, logistic, lda, correlation]
    default: ridge
  correction:
    description: How the map behind a verdict is corrected, by threshold-free cluster enhancement, by cluster mass or voxel by voxel.
    enum: [tfce, cluster, voxel]
    default: tfce
  search_mask:
    description: An image whose non-zero voxels are the spheres' centres; by default, all usable voxels. `{subject}` in the path stands for each subject's label.
    type: string
    format: path
  threshold:
    description: The least value that counts as inside, if the mask is a graded map.
    type: number
  chunks:
    description: Cut the centres into this many jobs, which changes no result. By default, jobs of a few minutes.
    type: integer
    minimum: 1
    maximum: 10000
