"""Turn any NeuroVault collection into samples, chosen by the user's tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.errors import refuse, suggestion
from voxdecode.inputs.maps.labels import make_design, read_labels
from voxdecode.inputs.maps.samples import GROUPS, NAMES, chosen_rows, read_samples, sample_problems
from voxdecode.inputs.names import name_key
from voxdecode.inputs.problems import first_few
from voxdecode.inputs.survey.maps import supported_splits
from voxdecode.inputs.tables import OTHER_HEADERS, TextTable
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.neurovault import Image, list_images, remote_file, unusable
from voxdecode.tidy import write_tidy

# Only the first two are NeuroVault's own; a collection's owner may have added the others.
FIELDS = {
    "contrast": ("contrast_definition", "name"),
    "subject": ("subject", "subjectid", *OTHER_HEADERS["subject"]),
    "study": ("study", *OTHER_HEADERS["study"]),
}


def fetch_collection(
    archive: Archive, folder: Path, analysis: MultilabelAnalysis, overview: Path
) -> None:
    """Write samples.tsv and maps/. `overview` lists every image, and outlives a refusal."""
    assert analysis.collection
    images = {str(i["id"]): i for i in list_images(archive, analysis.collection, refresh=True)}
    listed = pd.DataFrame([_described(image) for image in images.values()])
    labels = read_labels(analysis.labels)
    key = "contrast" if "contrast" in labels else "id"
    unlabelled = ~listed[key].map(name_key).isin(map(name_key, labels[key]))
    listed.loc[unlabelled & (listed["left_out"] == ""), "left_out"] = "it has no row in the labels"
    _write_overview(listed, overview)

    if analysis.selection:
        samples = read_samples(analysis.selection)
        refuse(first_few(_absent_images(samples, images, overview)))
    else:
        refuse(first_few(_unmatched_labels(listed, labels, key, overview)))
        samples = _labelled_samples(listed[listed["left_out"] == ""], overview)
    samples = samples.take(chosen_rows(samples, analysis.subjects))
    problems = sample_problems(samples)
    splits = supported_splits(samples, make_design(samples, labels, problems), analysis, problems)
    if problems and not analysis.selection:
        problems[-1] += (
            f" To add or correct groups, name an edited copy of {overview} as 'samples'."
        )
    refuse(problems)
    archive.tell(
        f"Using {len(samples)} of the {len(images)} images listed in {overview}. "
        f"They support these splits: {', '.join(splits) or 'image'}."
    )
    _download(archive, samples, images, folder)


def _described(image: Image) -> dict[str, str]:
    given = {name_key(k): " ".join(str(v).split()) for k, v in image.items() if v is not None}
    groups = {
        column: next(filter(None, map(given.get, fields)), "") for column, fields in FIELDS.items()
    }
    shown = {field: given.get(field, "") for field in ("name", "map_type")}
    return {"id": given["id"], **groups, **shown, "left_out": unusable(image) or ""}


def _write_overview(listed: pd.DataFrame, path: Path) -> None:
    """Users edit this in spreadsheets, which must not run a stranger's text as a formula."""
    unknown = [column for column in GROUPS if (listed[column] == "").all()]
    write_tidy(listed.drop(columns=unknown).replace(r"^([=+@-])", r" \1", regex=True), path)


def _absent_images(samples: TextTable, images: dict[str, Image], overview: Path) -> Iterator[str]:
    for row, name in enumerate(samples["id"]):
        if not images.get(name, {}).get("file"):
            yield f"{samples.place(row)}: there is no image '{name}'. Take the ids from {overview}."


def _unmatched_labels(
    listed: pd.DataFrame, labels: TextTable, key: str, overview: Path
) -> Iterator[str]:
    """The labels choose the images, so a mistyped row would silently drop some."""
    causes = listed["left_out"].groupby(listed[key].map(name_key)).min()
    for row, name in enumerate(labels[key]):
        cause = causes.get(name_key(name))
        if cause is None:
            hint = f"{suggestion(name, listed[key])} All images are listed in {overview}."
            yield f"{labels.place(row)}: no image has the {key} '{name}'. {hint}"
        elif cause:
            yield (
                f"{labels.place(row)}: '{name}' has no usable image, as {cause}. Remove the row, "
                "or insist on the image by listing it in a 'samples' table."
            )


def _labelled_samples(used: pd.DataFrame, overview: Path) -> TextTable:
    """A T map and a Z map of one result would be the same sample on both sides of a split."""
    kinds = used.groupby(used["contrast"].map(name_key))["map_type"].transform("nunique")
    refuse(
        f"the contrast '{contrast}' comes as several types of map. Copy the rows that you want "
        f"from {overview} to a table, and name that as 'samples'."
        for contrast in used["contrast"][kinds > 1][:1]
    )
    columns = {c: list(used[c]) for c in ("id", *GROUPS) if (used[c] != "").any()}
    return TextTable(overview, list(used.index + 2), columns)


def _download(archive: Archive, samples: TextTable, images: dict[str, Image], folder: Path) -> None:
    remotes = [remote_file(images[name]) for name in samples["id"]]
    table = pd.DataFrame({c: samples[c] for c in ("id", *NAMES) if c in samples})
    table["path"] = [f"maps/{remote.path}" for remote in remotes]
    (folder / "maps").mkdir(parents=True, exist_ok=True)
    for path, content in zip(table["path"], archive.read_all(remotes), strict=True):
        (folder / path).write_bytes(content)
    write_tidy(table, folder / "samples.tsv")
