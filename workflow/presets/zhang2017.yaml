# Zhang et al. (2017). docs/roi.md lists what the paper leaves open.
haxby_variant: pymvpa
delay: 0
drop_volumes: 2
rois:
  - {name: OTC, role: target, center: [-52, -53, -17], radius: 12, space: mni}
  - {name: auditory, role: control, center: [-45, -21, 7], radius: 12, space: mni}
  - {name: white-matter, role: control, center: [0, 0, 0], radius: 12, space: mni}
  # Not in the paper, whose white matter sphere is mostly grey.
  - {name: deep-white-matter, role: control, center: [-26, -12, 34], radius: 12, space: mni}
categories:
  - {name: 8-way, conditions: [bottle, cat, chair, face, house, scissors, scrambledpix, shoe]}
  - {name: 4-way, conditions: [cat, chair, face, house]}
  - {name: 2-way, conditions: [face, house]}
