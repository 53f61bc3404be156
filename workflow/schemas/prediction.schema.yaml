title: Classification and regression
required: [target]
borrows:
  multilabel: [features, mask, threshold, space, subjects]
  roi: [rois]
  decoding: [atlas, atlas_names]
properties:
  samples:
    description: A table such as `participants.tsv`, with the target, and optionally `id`, `subject`, `site` and `path` (one map per row).
    type: string
    format: path
  target:
    description: The column of `samples` to predict.
    type: string
  covariates:
    description: Columns of numbers or categories that must not explain the result. A column `site` always counts.
    type: array
    uniqueItems: true
    items: {type: string}
    default: []
  models:
    description: The models to compare. `svm` and `logistic` are for classification.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [auto, ridge, svm, logistic]}
    default: [auto]
  splits:
    description: What is held out together. By default, all that the table supports.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [subject, site]}
  folds:
    description: Give a number of folds from 2, or `leave-one-out` for one person or site at a time.
    anyOf: [{type: integer, minimum: 2}, {const: leave-one-out}]
    default: 5
  source:
    description: Simulated people with `diagnosis`, `memory`, `age`, `sex` and `site`, in place of your files.
    enum: [simulated]
