"""Whether a region or an atlas may be laid on each subject's images."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from voxdecode.config.settings import Roi
from voxdecode.data.grids import Grid
from voxdecode.inputs.images import AnyImage, Image, space_code
from voxdecode.inputs.spaces import MNI, SCANNER_CODE, UNKNOWN, Frame, frame_of, is_head_sized
from voxdecode.inputs.survey.holdings import Holdings

NORMALISE = (
    "Give normalised images, or masks in the images' own space ({subject} in a path gives each "
    "subject theirs). Set `preprocess: true` on raw runs, or choose an MNI `space` of fMRIPrep's. "
    "If the headers mislead, state the images' space, as in "
    "`space: MNI152` or `space: native`."
)


@dataclass(frozen=True)
class Spaces:
    """The spaces of all subjects' images."""

    subjects: Mapping[str, Holdings]
    stated: str | None  # the key `space`

    def mixed(self) -> Iterator[str]:
        """Yield a problem for each subject whose own images are in different spaces."""
        for label, subject in self.subjects.items():
            frames = self._frames[label]
            for image, frame in frames[1:]:
                (first, reference), on_one_grid = frames[0], Grid.of(image).matches(subject.grid)
                if frame.clashes(reference, on_one_grid) or reference.clashes(frame, on_one_grid):
                    yield (
                        f"subject {label}'s images are in different spaces: {first.get_filename()} "
                        f"{reference.evidence}, and {image.get_filename()} {frame.evidence}. Bring "
                        "them into one space, or state it under 'space' if the headers mislead."
                    )
                    break

    def obstacle(self, roi: Roi, mask: Image | None, label: str) -> str | None:
        """Say why the region does not fit this subject's images, to follow its name."""
        subject = self.subjects[label]
        image, images = self._frames[label][0] if subject.image else (None, MNI)
        name = image.get_filename() if image else "each preprocessed run"
        on_one_grid = bool(mask and image and Grid.of(mask).matches(subject.grid))
        own = MNI if roi.space == "mni" else frame_of(mask) if mask else UNKNOWN
        if own.clashes(images, on_one_grid):
            fix = NORMALISE if own.name == "mni" else "Normalise the mask to the images' space."
            if images.name != "unknown" and not own.is_stated:
                fix += " If the mask's own header misleads, add space-NAME_ to its file's name."
            return f"{own.evidence}, but {name} {images.evidence}. {fix}"
        if on_one_grid or not self._may_be_personal(images, subject.grid):
            return None
        is_shared = len(self.subjects) > 1 and "{subject}" not in (roi.mask or "")
        if is_shared or not (mask or self.stated):
            return f"needs images in a standard space, but {name} {images.evidence}. {NORMALISE}"
        return None

    def as_scanned(self) -> str | None:
        """Say what shows that a voxel is not the same place in every subject, if anything does."""
        for label, subject in self.subjects.items():
            for image, frame in self._frames[label][:1]:
                if self._may_be_personal(frame, subject.grid):
                    return f"{image.get_filename()} {frame.evidence}"
        return None

    def notes(self) -> Iterator[str]:
        """A mistyped `space` would otherwise pass for the name of a template."""
        names = {frame.name for frames in self._frames.values() for _, frame in frames}
        if self.stated and self.stated.lower() in names - {"mni", "native"}:
            yield f"'space': {self.stated} is taken for a template other than MNI152."

    @cached_property
    def _frames(self) -> dict[str, list[tuple[AnyImage, Frame]]]:
        return {
            label: [(image, frame_of(image, self.stated)) for image in _one_per_file(subject)]
            for label, subject in self.subjects.items()
        }

    def _may_be_personal(self, frame: Frame, grid: Grid) -> bool:
        is_doubtful = frame.name == "unknown" and is_head_sized(grid)
        return frame.name == "native" or (is_doubtful and not self._are_aligned)

    @cached_property
    def _are_aligned(self) -> bool:
        """One protocol gives raw scans one grid too, but those bear the scanner's code."""
        images = [each.image for each in self.subjects.values() if isinstance(each.image, Image)]
        return len(images) > 1 and all(
            space_code(image) != SCANNER_CODE and Grid.of(image).matches(Grid.of(images[0]))
            for image in images
        )


def _one_per_file(subject: Holdings) -> list[AnyImage]:
    return list({image.get_filename(): image for image in subject.images}.values())
