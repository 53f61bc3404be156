"""The works that reports cite."""

SOFTWARE = "voxdecode, run by Snakemake (Mölder et al., 2021)"
# A reference is listed when its citation appears in the text.
REFERENCES = {
    "Allefeld et al., 2016": "Allefeld C, Görgen K, Haynes JD (2016). Valid population inference "
    "for information-based imaging: from the second-level t-test to prevalence inference. "
    "NeuroImage 141:378-392.",
    "Berrett et al., 2020": "Berrett TB, Wang Y, Barber RF, Samworth RJ (2020). The conditional "
    "permutation test for independence while controlling for confounders. Journal of the Royal "
    "Statistical Society B 82:175-197.",
    "Gorgolewski et al., 2015": "Gorgolewski KJ et al. (2015). NeuroVault.org: a web-based "
    "repository for collecting and sharing unthresholded statistical maps of the human brain. "
    "Frontiers in Neuroinformatics 9:8.",
    "Hanke et al., 2009": "Hanke M et al. (2009). PyMVPA: a Python toolbox for multivariate "
    "pattern analysis of fMRI data. Neuroinformatics 7:37-53.",
    "Hastie et al., 1995": "Hastie T, Buja A, Tibshirani R (1995). Penalized discriminant "
    "analysis. Annals of Statistics 23:73-102.",
    "Haufe et al., 2014": "Haufe S et al. (2014). On the interpretation of weight vectors of "
    "linear models in multivariate neuroimaging. NeuroImage 87:96-110.",
    "Haxby et al. (2001)": "Haxby JV et al. (2001). Distributed and overlapping representations "
    "of faces and objects in ventral temporal cortex. Science 293:2425-2430.",
    "Koyejo and Poldrack (2013)": "Koyejo O, Poldrack RA (2013). Decoding cognitive processes "
    "from functional MRI. NIPS Workshop on Machine Learning and Interpretation in Neuroimaging.",
    "Mensch et al. (2021)": "Mensch A, Mairal J, Thirion B, Varoquaux G (2021). Extracting "
    "representations of cognition across neuroimaging studies improves brain decoding. PLoS "
    "Computational Biology 17:e1008795.",
    "Mölder et al., 2021": "Mölder F et al. (2021). Sustainable data analysis with Snakemake. "
    "F1000Research 10:33.",
    "Mumford et al., 2012": "Mumford JA, Turner BO, Ashby FG, Poldrack RA (2012). Deconvolving "
    "BOLD activation in event-related designs for multivoxel pattern classification analyses. "
    "NeuroImage 59:2636-2643.",
    "Nichols and Holmes, 2002": "Nichols TE, Holmes AP (2002). Nonparametric permutation tests "
    "for functional neuroimaging: a primer with examples. Human Brain Mapping 15:1-25.",
    "Nili et al., 2014": "Nili H et al. (2014). A toolbox for representational similarity "
    "analysis. PLoS Computational Biology 10:e1003553.",
    "Phipson and Smyth, 2010": "Phipson B, Smyth GK (2010). Permutation p-values should never be "
    "zero: calculating exact p-values when permutations are randomly drawn. Statistical "
    "Applications in Genetics and Molecular Biology 9:39.",
    "Smith and Nichols, 2009": "Smith SM, Nichols TE (2009). Threshold-free cluster enhancement: "
    "addressing problems of smoothing, threshold dependence and localisation in cluster "
    "inference. NeuroImage 44:83-98.",
    "Poldrack et al., 2013": "Poldrack RA et al. (2013). Toward open sharing of task-based fMRI "
    "data: the OpenfMRI project. Frontiers in Neuroinformatics 7:12.",
    "Walther et al., 2016": "Walther A, Nili H, Ejaz N, Alink A, Kriegeskorte N, Diedrichsen J "
    "(2016). Reliability of dissimilarity measures for multi-voxel pattern analysis. NeuroImage "
    "137:188-200.",
    "Winkler et al., 2015": "Winkler AM, Webster MA, Vidaurre D, Nichols TE, Smith SM (2015). "
    "Multi-level block permutation. NeuroImage 123:253-268.",
    "Yarkoni et al., 2011": "Yarkoni T, Poldrack RA, Nichols TE, Van Essen DC, Wager TD (2011). "
    "Large-scale automated synthesis of human functional neuroimaging data. Nature Methods "
    "8:665-670.",
    "Zhang et al. (2017)": "Zhang Z, Jiang Y, Sun Y, Zhang H (2017). Potential for false positive "
    "results from multi-voxel pattern analysis on functional imaging data. Technology and Health "
    "Care 25:S287-S294.",
}


def cited_in(paragraphs: list[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [entry for citation, entry in REFERENCES.items() if citation in text]
