"""One file of each format: first what its header says, and then its values."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import nibabel
import numpy as np
from nibabel import cifti2, freesurfer
from nibabel.openers import ImageOpener

from voxdecode.arrays import Floats
from voxdecode.data.features import Features
from voxdecode.data.greyordinates import CORTEX, Greyordinates
from voxdecode.errors import InputError

CIFTI_EXTENSION = 32
COLUMNS = re.compile(
    rb"<MatrixIndicesMap[^>]*AppliesToMatrixDimension=.1.[\s>].*</MatrixIndicesMap>", re.S
)
NOT_CORTEX = re.compile(
    r"medial.?wall|\?\?\?|(^|[-_. ])(unknown|corpuscallosum|background|unlabell?ed)$", re.I
)
FSAVERAGE = {f"fsaverage{order}": 10 * 4**order + 2 for order in range(3, 7)}
Names = dict[int, str]
_columns: dict[bytes, Greyordinates | Features] = {}


@dataclass(frozen=True)
class Half:
    """The header of a file that holds one hemisphere."""

    n_vertices: int
    n_maps: int = 1
    structure: str = ""
    is_exact: bool = True  # a .label file tells only its highest vertex


def half_header(path: Path) -> Half:
    if path.suffix.lower() == ".annot":
        with path.open("rb") as file:
            return Half(*struct.unpack(">i", file.read(4)))
    if path.suffix.lower() == ".label":
        with path.open(errors="replace") as file:
            subject = re.search(r"from subject (\S+)", file.readline())
        count = FSAVERAGE.get(subject[1], 0) if subject else 0
        return Half(max(count, _label_vertices(path).max() + 1), is_exact=bool(count))
    return _gifti_header(path)


def half_values(path: Path, n_vertices: int) -> tuple[Floats, Names]:
    """Return (map, vertex) values, and the names of the labels among them."""
    if path.suffix.lower() == ".label":
        values = np.zeros((1, n_vertices), np.float32)
        values[0, _label_vertices(path)] = 1
        return values, {1: re.sub(r"^[lr]h\.", "", path.stem)}
    if path.suffix.lower() == ".annot":
        labels, _, listed = freesurfer.read_annot(path)
        names = {key: name.decode(errors="replace") for key, name in enumerate(listed)}
        names[len(listed)] = names.pop(0)  # 0 means no label here, but is FreeSurfer's first
        labels = np.where(labels == 0, len(listed), labels).clip(0)
        return _without_wall(labels[None].astype(np.float32), names), names
    image: Any = nibabel.load(path)
    values = np.vstack([_by_vertex(array.data) for array in image.darrays], dtype=np.float32)
    if image.darrays[0].intent != nibabel.nifti1.intent_codes.code["label"]:
        is_whole = len(values) == 1 and (values == np.rint(values)).all()
        if not is_whole:  # Workbench gives plain maps a table too
            return values, {}
    names = {int(each.key): getattr(each, "label", "") or "" for each in image.labeltable.labels}
    return _without_wall(values, names), names


def _gifti_header(path: Path) -> Half:
    """nibabel would decode every array, which takes seconds for a run."""
    with ImageOpener(str(path)) as file:
        elements = (element for _, element in ElementTree.iterparse(file, ["start"]))
        root = next(elements)
        first = next(element for element in elements if element.tag == "DataArray")
        next(element for element in elements if element.tag == "Data")
    if path.suffix.lower() == ".gii":
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 1024))
            if b"</GIFTI>" not in file.read():
                raise InputError(f"{path}: the file is truncated. Copy it again.")
    if first.get("Intent") in ("NIFTI_INTENT_POINTSET", "NIFTI_INTENT_TRIANGLE"):
        raise InputError(f"{path}: it holds a mesh, and no values. It belongs under 'mesh'.")
    about = {entry.findtext("Name"): entry.findtext("Value") for entry in root.iter("MD")}
    fewer, more = sorted([int(first.attrib["Dim0"]), _second_dimension(first)])
    n_maps = fewer * int(root.attrib["NumberOfDataArrays"])
    return Half(more, n_maps, (about.get("AnatomicalStructurePrimary") or "").strip())


def _second_dimension(array: ElementTree.Element) -> int:
    return int(array.attrib["Dim1"]) if int(array.get("Dimensionality", 1)) > 1 else 1


def _by_vertex(array: Floats) -> Floats:
    """One array may hold all the maps, along either axis; the vertices are the more."""
    array = array.reshape(len(array), -1)
    return array.T if len(array) >= array.shape[1] else array


def _label_vertices(path: Path) -> Any:
    vertices = np.atleast_1d(freesurfer.read_label(path))
    if not len(vertices) or vertices.min() < 0:
        raise InputError(f"{path}: it lists no vertices. Give a label that was drawn on a surface.")
    return vertices


def cifti_header(path: Path) -> tuple[Greyordinates | Features, int]:
    """Return what the columns are, and the number of maps.

    nibabel needs a good part of a second for the columns, and a study's files share them.
    """
    image = _as_nifti(path)
    if path.suffix.lower() == ".nii":
        end = image.dataobj.offset + np.prod(image.shape) * image.get_data_dtype().itemsize
        if path.stat().st_size < end:
            raise InputError(f"{path}: the file is truncated. Copy it again.")
    content = _cifti_xml(image).content
    key = found[0] if (found := COLUMNS.search(content)) else content
    if key not in _columns:
        _columns[key] = _read_columns(path)
    return _columns[key], image.shape[4]


def cifti_values(path: Path) -> tuple[Floats, Names]:
    image = _as_nifti(path)
    with np.errstate(over="ignore"):
        values = image.get_fdata(dtype=np.float32).reshape(image.shape[4], -1, order="F")
    if b"CIFTI_INDEX_TYPE_LABELS" not in _cifti_xml(image).content:
        return values, {}
    names = {int(key): name for key, (name, _) in cifti_axis(path, 0).label[0].items()}
    return _without_wall(values, names), names


def cifti_axis(path: Path, number: int) -> Any:
    return _cifti_xml(_as_nifti(path)).get_object().get_axis(number)


def _read_columns(path: Path) -> Greyordinates | Features:
    header = _cifti_xml(_as_nifti(path)).get_object()
    rows, columns, *more = map(header.get_axis, sorted(header.mapped_indices))
    places = cifti2.BrainModelAxis | cifti2.ParcelsAxis
    if more or isinstance(rows, places) or not isinstance(columns, places):
        raise InputError(
            f"{path}: this CIFTI file does not hold a map or a time point in each row. Give a "
            "dscalar, dtseries, dlabel, pscalar or ptseries file."
        )
    if isinstance(columns, cifti2.ParcelsAxis):
        return Features.named(columns.name)
    if others := sorted(columns.nvertices.keys() - CORTEX.values()):
        raise InputError(
            f"{path}: it has the surface {others[0]}, and only the two cortices are read. Remove "
            "it with wb_command -cifti-create-dense-from-template."
        )
    return Greyordinates.of_cifti(columns)


def _as_nifti(path: Path) -> Any:
    image = nibabel.Nifti2Image.from_filename(path, mmap=False)
    if len(image.shape) < 6:
        raise ValueError("it has no CIFTI matrix")
    return image


def _cifti_xml(image: Any) -> Any:
    [extension] = (each for each in image.header.extensions if each.code == CIFTI_EXTENSION)
    return extension


def _without_wall(labels: Floats, names: Names) -> Floats:
    """Atlases give the medial wall a label like any other."""
    walls = [key for key, name in names.items() if NOT_CORTEX.search(name)]
    return np.where(np.isin(labels, walls), np.float32(0), labels)
