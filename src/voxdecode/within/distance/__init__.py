"""Cross-validated Mahalanobis distances between conditions (Walther et al. 2016)."""
