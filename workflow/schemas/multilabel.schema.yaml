title: Multilabel analyses
properties:
  preset:
    description: Fills in the choices of Koyejo & Poldrack (2013). Explicit keys win.
    enum: [koyejo2013]
  samples:
    description: A table with `id` and `contrast`, and optionally `subject`, `study` and `path` (one map per row).
    type: string
    format: path
  labels:
    description: A table with `labels` (joined by `;`) and either `contrast` or, for labels per sample, `id`.
    type: string
    format: path
  features:
    description: A `.npy` file or a table with one row per sample, in place of the maps in `path`.
    type: string
    format: path
  mask:
    description: The voxels to use; maps are resampled to its grid. By default, the MNI152 brain mask.
    type: string
    format: path
  threshold:
    description: The least value that counts as inside, if `mask` is a graded map.
    type: number
  space:
    description: States the space of maps whose names and headers do not, as in `MNI152`.
    type: string
  source:
    description: Public or simulated data, in place of your files.
    enum: [openfmri-components, openfmri-maps, neurovault, neurosynth, simulated]
  collection:
    description: "The number of the NeuroVault collection, for `source: neurovault`."
    type: integer
    minimum: 1
  subjects:
    description: Use only these subjects. Quote labels with leading zeros.
    type: array
    minItems: 1
    items: {type: string}
  models:
    description: The decoders to compare.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [svm, logistic, ridge, hybrid, joint, popularity]}
    default: [svm, logistic, ridge, joint, popularity]
  splits:
    description: What is held out together. By default, every grouped split that the samples support.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [image, subject, contrast, study]}
  stratify:
    description: Spread each contrast's maps evenly over the folds of the `image` split.
    type: boolean
    default: false
  scaling:
    description: "`unit` scales each map to unit length, fits an intercept and fits the grid of C to the data's scale. `none` is the paper's: raw maps and its own grid."
    enum: [unit, none]
    default: unit
  tune_on:
    description: The metric that the inner loop maximises.
    enum: [accuracy, precision, recall, f1, one_minus_hamming]
    default: one_minus_hamming
  statistic:
    description: The one score that decides the verdict, on the strictest split that the design can test. `auc` is the mean within-fold AUC.
    enum: [auc, accuracy, precision, recall, f1, one_minus_hamming]
    default: auc
  structured:
    description: Also fit this spatial regulariser through nilearn's SpaceNet, one job per label. It needs maps, and is slow.
    enum: [graph-net, tv-l1]
  save_individual_data:
    description: Also save decoders that reveal participants' maps, which are `joint` and labels that fewer than three people have.
    type: boolean
    default: false
