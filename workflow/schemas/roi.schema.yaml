title: ROI analyses
required: [rois]
properties:
  rois:
    description: The regions to decode from.
    type: array
    minItems: 1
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
          description: Take only the voxels with these values, when `mask` is an atlas.
          type: array
          minItems: 1
          items: {type: integer}
        center:
          description: A sphere's centre in millimetres, in the images' space.
          type: array
          minItems: 3
          maxItems: 3
          items: {type: number}
        radius: {type: number, exclusiveMinimum: 0, description: The sphere's radius in millimetres.}
  fractions:
    description: The shares of each region's voxels that the sweep draws.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: number, exclusiveMinimum: 0, maximum: 1}
    default: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  draws:
    description: Random voxel subsets per size.
    type: integer
    minimum: 1
    maximum: 10000
    default: 100
