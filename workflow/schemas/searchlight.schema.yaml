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
  search_mask:
    description: An image whose non-zero voxels are the spheres' centres; by default, all usable voxels. `{subject}` in the path stands for each subject's label.
    type: string
    format: path
  chunks:
    description: Cut each subject's centres into this many jobs. It changes no result. By default, one per 20,000 voxels for `ridge`, and per 1,000 otherwise.
    type: integer
    minimum: 1
    maximum: 10000
