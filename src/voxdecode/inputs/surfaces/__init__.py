"""Read data, labels and meshes on the cortical surface: GIFTI, CIFTI and FreeSurfer's files."""
