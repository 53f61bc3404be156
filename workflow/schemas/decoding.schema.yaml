title: Decoding, for ROI and searchlight analyses
properties:
  measure:
    description: What is computed in each region or sphere. The verdict rests on it.
    enum: [accuracy, distance]
    default: accuracy
  rsa:
    description: Models to fit to the distances between the conditions.
    type: array
    default: []
    items:
      type: object
      additionalProperties: false
      required: [name, matrix]
      properties:
        name: {type: string, description: Names the model in tables and maps.}
        matrix:
          description: A square table of predicted dissimilarities, with the conditions as header and first column.
          type: string
          format: path
  normalisation:
    description: Whether distances are normalised by the noise's covariance, by its variance, or not at all.
    enum: [multivariate, univariate, none]
    default: multivariate
  atlas:
    description: An image of labels. Each parcel is a region of an ROI analysis, or names a searchlight's peaks. `{subject}` in the path stands for each subject's label.
    type: string
    format: path
  atlas_names:
    description: The atlas's table of names, as BIDS, FreeSurfer, FSL or Workbench write it, or a CSV. Without it, parcels go by their numbers.
    type: string
    format: path
  categories:
    description: The sets of conditions to tell apart. By default, one set of all conditions.
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [name, conditions]
      properties:
        name: {type: string, description: Names the set in tables and figures.}
        conditions:
          description: Values of the events' `trial_type`.
          type: array
          minItems: 2
          uniqueItems: true
          items: {type: string}
        train:
          description: The runs to train on. By default, all that `test` leaves. Without `test`, they are also the runs tested.
          type: object
          additionalProperties: false
          properties:
            task: {type: string, description: Train only on this task's runs.}
            session: {type: string, description: Train only on this session's runs.}
        test:
          description: Cross-decode, by testing on other conditions, another task or another session.
          type: object
          additionalProperties: false
          minProperties: 1
          properties:
            conditions:
              description: The counterpart of each of the set's `conditions`, in the same order.
              type: array
              minItems: 2
              uniqueItems: true
              items: {type: string}
            task: {type: string, description: Test only on this task's runs.}
            session: {type: string, description: Test only on this session's runs.}
