site_name: voxdecode
use_directory_urls: false
theme:
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options: {show_root_heading: true, show_root_full_path: false, show_source: false, show_bases: false, merge_init_into_class: true}
nav:
  - index.md
  - Learn: [tutorial.md, false-positives.md, glossary.md, comparison.md]
  - Guides:
      - your-data.md
      - roi.md
      - searchlight.md
      - distances.md
      - prediction.md
      - decoders.md
      - neurosynth.md
      - surfaces.md
      - preprocessing.md
      - sources.md
      - python.md
      - cluster.md
  - Reference: [configuration.md, outputs.md, api.md]
  - Methods: [statistics.md, methods.md, results.md, performance.md, solvers.md, architecture.md]
