# Both papers on the public data. docs/sources.md says what is downloaded, and how to use a mirror.
# The process labels are model-labelled, not the paper's own: see README.md in this folder.
results: results/papers
analyses:
  # Koyejo & Poldrack (2013) as published, on 453 component loadings of each map.
  - name: koyejo2013
    kind: multilabel
    source: openfmri-components
    preset: koyejo2013

  # The same data under the safe defaults: subjects, contrasts and studies held out in turn.
  - name: koyejo2013-safe
    kind: multilabel
    source: openfmri-components

  # As published, on the maps' voxels.
  - name: koyejo2013-voxels
    kind: multilabel
    source: openfmri-maps
    preset: koyejo2013

  # Zhang et al. (2017), from the raw images of Haxby et al. (2001). Its report sets the paper's
  # binomial tests beside the block permutation test, so one analysis serves for both.
  - name: zhang2017
    kind: roi
    source: haxby2001
    preset: zhang2017
    preprocess: true

  # The same question as Koyejo & Poldrack's, with the peaks and topics of 14,000 papers.
  - name: neurosynth
    kind: multilabel
    source: neurosynth
