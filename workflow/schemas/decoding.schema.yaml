title: Decoding, for ROI and searchlight analyses
properties:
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
