"""Recognise the files of voxdecode 0.1, which kept no record, by its logs and its names."""

import re
from collections.abc import Iterator
from pathlib import Path

from voxdecode.runtime.digests import files_in

TIMING = re.compile(rb"^Took \S+ s, \S+ s of CPU and \d+ MB\.$", re.MULTILINE)
INDEX_TITLE = b"<title>Results | voxdecode</title>"
# The rules whose logs show that they ran, and what they wrote.
WRITTEN = {
    ".*": r"(work|null)/.*|logs/.*\.log",
    "(simulate|fetch)_.*": r"data/.*|collection\.tsv",
    "checksums": r"checksums\.tsv",
    "mask_maps|take_features": r"coverage\.tsv",
    "permutations": r"permutations_[a-z]+\.npy",
    "multilabel_gather": r"(samples|folds|predictions|scores|null|label_scores|baselines"
    r"|comparisons|splits)\.tsv",
    "decoder": r"decoders/(svm|logistic|ridge|joint|hybrid|popularity)\.npz",
    "decoder_maps": r"maps/[a-z]+/[\w-]+_(pattern|weights)\.nii\.gz",
    "structured_gather": r"decoders/structured\.npz|structured_(predictions|scores)\.tsv",
    "roi_gather": r"(accuracy|inference|scores|null|controls|prevalence|audit|curves|slopes"
    r"|predictions|confusion|regions|counts|excluded_runs)\.tsv",
    "roi_variants": r"variants\.tsv",
    "searchlight_gather": r"(regions|scores|clusters|null)\.tsv"
    r"|maps/[\w-]+/[\w-]+_(accuracy|searched|logp|significant)\.nii\.gz",
    ".*_report": r"report\.html|summary\.json|(tables|figures)/[\w-]+\.\w+",
    "calibration": r"calibration\.(tsv|md|tex)",
}
# A report wrote each of its tables and figures in all three forms.
FORMS = {"tables": (".tsv", ".md", ".tex"), "figures": (".png", ".pdf", ".rst")}


def unrecorded_index(results: Path) -> Iterator[str]:
    page, log = results / "index.html", results / ".index.log"
    if page.is_file() and INDEX_TITLE in page.read_bytes():
        yield str(page)
    if _is_our_log(log):
        yield str(log)


def unrecorded_analysis(folder: Path) -> Iterator[str]:
    rules = [
        path.stem
        for path in folder.glob("logs/*")
        if any(map(_is_our_log, path.rglob("*.log") if path.is_dir() else [path]))
    ]
    written = [names for of, names in WRITTEN.items() if any(re.fullmatch(of, r) for r in rules)]
    for file in map(Path, files_in(f"{folder}/.") if written else []):
        name = file.relative_to(folder)
        if re.fullmatch("|".join(written), str(name)) and _has_all_forms(file, name.parts[0]):
            yield str(file)


def _is_our_log(path: Path) -> bool:
    return path.suffix == ".log" and path.is_file() and bool(TIMING.search(path.read_bytes()))


def _has_all_forms(file: Path, kind: str) -> bool:
    forms = FORMS.get(kind, (file.suffix,))
    return file.suffix in forms and all(file.with_suffix(form).exists() for form in forms)
