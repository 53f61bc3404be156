title: ROI analyses
properties:
  rois:
    description: The regions to decode from, alone or beside an `atlas`.
    type: array
    default: []
    items:
      description: Give either `mask`, or `center` and `radius`.
      type: object
      additionalProperties: false
      required: [name]
      oneOf: [{required: [mask]}, {required: [center, radius]}]
      properties:
        name: {type: string, description: Names the region in tables and figures.}
        role:
          description: A `control` is a region where nothing should be decoded.
          enum: [target, control]
          default: target
        mask:
          description: An image whose non-zero voxels are the region. `{subject}` in the path stands for each subject's label.
          type: string
          format: path
        labels:
          description: Take only the voxels with these values, when `mask` is an atlas. A surface's labels may be given by name.
          type: array
          minItems: 1
          items: {anyOf: [{type: integer}, {type: string}]}
        threshold:
          description: The least value that counts as inside, if the mask is a graded map.
          type: number
        center:
          description: A sphere's centre in millimetres, in the images' space.
          type: array
          minItems: 3
          maxItems: 3
          items: {type: number}
        radius: {type: number, exclusiveMinimum: 0, description: The sphere's radius in millimetres.}
        space:
          description: Says that the region is in MNI space, so that images in a subject's own space are refused.
          enum: [mni]
  classifier:
    description: The classifier in each region. By default `svm`, or `ridge` with an `atlas`.
    enum: [svm, ridge, logistic, lda, correlation]
  fractions:
    description: The shares of each region's voxels that the sweep draws.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: number, exclusiveMinimum: 0, maximum: 1}
    default: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  draws:
    description: Random voxel subsets per size; 0 skips the sweep. By default 100, or 0 with an `atlas`.
    type: integer
    minimum: 0
    maximum: 10000
  variants:
    description: Repeat each whole region's test with one choice changed, once for each value listed. The results stand beside the plain one and decide no verdict.
    type: object
    additionalProperties: false
    default: {}
    properties:
      averaging:
        description: Average this many consecutive patterns within each block, or the whole `block`.
        type: array
        uniqueItems: true
        items:
          description: Give a whole number from 2, or the word block.
          anyOf: [{type: integer, minimum: 2}, {const: block}]
      selection:
        description: Keep this share of the voxels, ranked by ANOVA inside each training fold.
        type: array
        uniqueItems: true
        items: {type: number, exclusiveMinimum: 0, maximum: 1}
      classifier:
        description: Use this classifier.
        type: array
        uniqueItems: true
        items: {enum: [svm, logistic, ridge, lda, correlation]}
      patterns:
        description: Use at most this many patterns per category, spread evenly over the runs.
        type: array
        uniqueItems: true
        items: {type: integer, minimum: 2}
      regression:
        description: Regress this confound out of the voxels, fitted inside each training fold.
        type: array
        uniqueItems: true
        items: {enum: [motion, global_signal, position, all]}
