title: Patterns, for ROI and searchlight analyses
properties:
  preset:
    description: Fills in the choices of Zhang et al. (2017). Explicit keys win.
    enum: [zhang2017]
  bids:
    description: A BIDS folder, raw or from fMRIPrep.
    type: string
    format: path
  derivatives:
    description: The folder of preprocessed runs, for raw data in `bids`. By default, fMRIPrep's folder under `derivatives/`, if there is one.
    type: string
    format: path
  betas:
    description: A table of your own estimates, in place of `bids`, with `path`, `subject`, `run`, `condition`, and optionally `session`, `task`, `onset` and `block` (for trials that the null must move together).
    type: string
    format: path
  center_betas:
    description: Subtract each run's mean from your own betas, in test runs too. With few betas a run, this raises the accuracy.
    type: boolean
    default: true
  source:
    description: Public or simulated data, in place of your files.
    enum: [haxby2001, simulated]
  haxby_variant:
    description: For the source `haxby2001`. `pymvpa` takes PyMVPA's block timing and no T1 for subject 6, as Zhang et al. did.
    enum: [openneuro, pymvpa]
    default: openneuro
  manifest:
    description: For the source `haxby2001`. A table with `path` and `md5`, whose checksums replace the pinned ones when a mirror holds other files.
    type: string
    format: path
  task:
    description: The BIDS task, or a list of tasks whose runs are pooled. It may be left out when only one has events.
    type: array
    minItems: 1
    items: {type: string}
  subjects:
    description: Use only these subjects. Quote labels with leading zeros.
    type: array
    minItems: 1
    items: {type: string}
  sessions:
    description: Use only these sessions. Quote labels with leading zeros.
    type: array
    minItems: 1
    items: {type: string}
  space:
    description: Chooses among fMRIPrep's spaces, such as `MNI152NLin2009cAsym` or `T1w`. For files whose names give none, it states their space, `MNI152` or `native`.
    type: string
  resolution:
    description: Chooses among fMRIPrep's resolutions, by the label after `res-`.
    type: string
  entities:
    description: 'Chooses runs by other parts of their names, as in `{echo: 2}`. The value `none` chooses files without that part.'
    type: object
    additionalProperties: {type: [string, integer]}
  exclude_runs:
    description: Runs to leave out, named by any parts of their file names, as in `sub-03_run-2`.
    type: array
    items: {type: string}
  preprocess:
    description: Realign raw runs and normalise them to MNI space. By default, only those of the source `haxby2001`.
    type: boolean
  condition_column:
    description: The column of the events that holds the conditions.
    type: string
    default: trial_type
  patterns:
    description: What is decoded. By default, `volumes` if three in four blocks last 8 s or more, and else `trial-betas`.
    enum: [volumes, trial-betas, run-betas]
  delay:
    description: The haemodynamic delay in seconds. With `volumes`, each block is moved this much later.
    type: number
    minimum: 0
    maximum: 20
    default: 5
  drop_volumes:
    description: With `volumes`, how many are dropped from the start of each block, after the delay.
    type: integer
    minimum: 0
    default: 0
  high_pass:
    description: Drifts below this frequency, in Hz, are removed with the linear trend. By default, 0 for `volumes` and 1/128 for betas.
    type: number
    minimum: 0
    maximum: 0.1
  confounds:
    description: Columns of the confounds table to regress out of each run. `*` matches any text, as in `trans_*`.
    type: array
    items: {type: string}
  audit:
    description: More columns of the events, the confounds or the betas table that must not predict the conditions.
    type: array
    uniqueItems: true
    items: {type: string}
  censor_fd:
    description: Censor volumes whose framewise displacement exceeds this many millimetres.
    type: number
    exclusiveMinimum: 0
  max_censored:
    description: Exclude a run when more than this share of its volumes is censored.
    type: number
    minimum: 0
    exclusiveMaximum: 1
    default: 0.5
