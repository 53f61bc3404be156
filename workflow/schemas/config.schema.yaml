title: The run
required: [analyses]
properties:
  results:
    description: The output folder. Its path cannot hold braces or angle brackets.
    type: string
    format: path
    pattern: "^[^{}<>]+$"
    default: results
  seed:
    description: Decides every fold, permutation and draw.
    type: integer
    default: 0
  cache:
    description: The folder for downloads, shared across projects. By default, the user's cache folder.
    type: string
  mirror:
    description: A folder or URL that holds `SOURCE/PATH`, used in place of the public archives.
    type: string
  analyses:
    description: The analyses to run. Without this key, the offline demo runs.
    type: array
    minItems: 1
    items: {type: object}
