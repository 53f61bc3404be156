"""The runs, events, confounds and betas of ROI and searchlight analyses."""
