# The offline demo: simulated images with a planted truth. It runs when no config is given.
analyses:
  # 120 maps of 24 contrasts from 6 studies, analysed as Koyejo & Poldrack (2013) did.
  - name: demo-koyejo2013
    kind: multilabel
    source: simulated
    preset: koyejo2013

  # The same maps under the safe defaults, with whole subjects and whole studies held out.
  - name: demo-maps
    kind: multilabel
    source: simulated
    models: [ridge]
    splits: [subject, study]

  # 120 people from 3 sites. Patients are older and from the later sites, and have their own pattern.
  - name: demo-diagnosis
    kind: classification
    source: simulated
    target: diagnosis
    covariates: [age, sex]

  # The same people's memory scores, which also fall with age, in the whole brain and in two regions.
  - name: demo-memory
    kind: regression
    source: simulated
    target: memory
    covariates: [age]
    rois:
      - {name: hippocampus, center: [-26, -22, -14], radius: 15}
      - {name: precuneus, center: [0, -58, 36], radius: 15}

  # Six subjects' block runs, analysed after Zhang et al. (2017). Only the target holds a pattern.
  - name: demo-roi
    kind: roi
    source: simulated
    rois:
      - {name: fusiform, role: target, center: [-40, -56, -14], radius: 12}
      - {name: auditory, role: control, center: [-45, -21, 7], radius: 12}
      - {name: white-matter, role: control, center: [-26, -12, 34], radius: 12}
    categories:
      - {name: 4-way, conditions: [cat, chair, face, house]}
      - {name: 2-way, conditions: [face, house]}

  # The same runs, searched for places where the conditions' patterns are far apart.
  - name: demo-searchlight
    kind: searchlight
    source: simulated
    measure: distance
