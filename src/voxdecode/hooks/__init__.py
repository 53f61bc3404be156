"""Where voxdecode changes how Snakemake behaves. These modules use its private parts."""
