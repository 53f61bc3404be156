# voxdecode's dependencies. Add voxdecode itself with `pip install .`
name: voxdecode
channels: [conda-forge]
dependencies:
  - python=3.11
  - beautifulsoup4>=4.13
  - filelock>=3.12
  - jinja2>=3.1.2
  - joblib>=1.3
  - jsonschema>=4.18
  - matplotlib-base>=3.10
  - nibabel>=5.3
  - nilearn>=0.12,<0.14  # 0.14 needs a newer `packaging` than Snakemake allows
  - numba>=0.61,<0.69
  - numpy>=2.2
  - openpyxl>=3.1
  - pandas>=2.2
  - platformdirs>=3
  - pyyaml>=6
  - requests>=2.31
  - scikit-learn>=1.6
  - scipy>=1.14
  - tabulate>=0.9
  - tenacity>=8.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - urllib3>=2
  - pip
  - pip:
      - picsl-greedy>=1.4,<2
      - simpleitk>=2.4
      - snakemake>=9.27,<9.28
