name: voxdecode
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip: [snakemake==9.27.2]
