title: Every analysis
required: [name, kind]
properties:
  name:
    description: Names the output folder. Use letters, digits, spaces and `_ . + -`, and start with a letter or digit.
    type: string
    pattern: '^(?!index\.html$)\w([\w .+-]{0,98}[\w+-])?\Z'
  kind:
    description: What is decoded.
    enum: [multilabel, classification, regression, roi, searchlight]
  permutations:
    description: The size of the null distribution. 0 skips it.
    type: integer
    minimum: 0
    maximum: 100000
    default: 1000
  alpha:
    description: The significance level of the verdict.
    type: number
    exclusiveMinimum: 0
    maximum: 0.5
    default: 0.05
  mesh:
    description: For data on the surface, the midthickness mesh that distances, clusters and figures use. `{hemi}` stands for `L` and `R`. fsaverage5 needs none.
    type: string
    format: path
  simulated:
    description: Marks every table, figure and report as simulated. A simulated source sets it.
    type: boolean
    default: false
