title: Patterns, for ROI and searchlight analyses
properties:
  preset:
    description: Fills in the choices of Zhang et al. (2017). Explicit keys win.
    enum: [zhang2017]
  bids:
    description: A BIDS folder, raw or from fMRIPrep.
    type: string
    format: path
  source:
    description: Public or simulated data, in place of your files.
    enum: [haxby2001, simulated]
  task:
    description: The BIDS task. It may be left out when there is only one.
    type: string
  subjects:
    description: Use only these subjects. Quote labels with leading zeros.
    type: array
    minItems: 1
    items: {type: string}
  preprocess:
    description: Realign raw runs and normalise them to MNI space.
    type: boolean
    default: false
