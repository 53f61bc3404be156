"""Guess a table of samples from the paths of maps, and account for every other image."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from voxdecode.commands.drafts.draft import IMAGES, find_files
from voxdecode.errors import InputError
from voxdecode.inputs.images import count_volumes, open_any
from voxdecode.inputs.surfaces.paths import is_surface, with_both_sides
from voxdecode.words import counted

# Software writes several maps of each contrast. Of a subject's, only the first kind is taken.
KINDS = (
    r"stat-z|zstat|z_?map|z_score",
    r"stat-t|spmT_|tstat",
    r"stat-effect",
    r"con_\d|(?<!var)cope",
    "",
)
NOT_MAPS = r"mask(?!ed)|(?<!un)thresh|_T[12]w|_bold|ResMS|RPV|varcope|stat-variance"
NOT_MAPS += r"|\.[dp](label|tseries|conn)$|_(sulc|curv|thickness)$"
START = r"(?<![a-z0-9])"
SUBJECT = START + r"(?:sub(?:j|ject)?[-_]?(\d[a-z0-9]*)|sub-([a-z0-9]+)|[sp](\d+)(?![a-z0-9]))"
STUDY = START + r"(?:study[-_]?([a-z0-9]+)|(ds\d+[a-z]?))"
REPEAT = START + r"(?:run|ses|session)[-_]?\d+|" + START + r"ses-[a-z0-9]+"
GIFTI = (".func.gii", ".shape.gii")
ENDING = r"(\.[dp]scalar)?(" + "|".join(map(re.escape, IMAGES + GIFTI)) + ")$"
SIDE = r"[._]?(hemi-)?\{hemi\}h?"
DEPTH = 10


def samples_from_names(folder: Path, table_folder: Path) -> tuple[list[dict[str, str]], list[str]]:
    """Read subject and study from each map's path. What else varies in it names the contrast.

    Also returns a line for each reason for which images were left out.
    """
    names = {
        path: re.sub(f"{ENDING}|{SIDE}", "", path.relative_to(folder).as_posix(), flags=re.I)
        for file in find_files(folder, IMAGES + GIFTI, DEPTH)
        for path in [Path(with_both_sides(file)) if file.suffix == ".gii" else file]
    }
    reasons = dict(_left_out(names))
    maps = [
        (path, name, volume)
        for path in names
        if path not in reasons
        for name, volume in _volumes(path, names[path])
    ]
    ids = [name for _, name, _ in maps]
    columns = {
        "id": ids,
        "subject": [_matched(SUBJECT, name) for name in ids],
        "study": [_matched(STUDY, name) for name in ids],
        "contrast": _contrasts(ids),
        "path": [os.path.relpath(path.absolute(), table_folder.resolve()) for path, _, _ in maps],
        "volume": [volume for _, _, volume in maps],
    }
    kept = {name: cells for name, cells in columns.items() if any(cells) or name == "contrast"}
    rows = [dict(zip(kept, row, strict=True)) for row in zip(*kept.values(), strict=True)]
    return rows, list(_account(len(names), reasons))


def _left_out(names: dict[Path, str]) -> Iterator[tuple[Path, str]]:
    groups = defaultdict(list)
    maps = [path for path, name in names.items() if not re.search(NOT_MAPS, name, re.I)]
    best = min(map(_form, maps), default=0)
    for path, name in names.items():
        if re.search(NOT_MAPS, name, re.I):
            yield path, "named like a mask, a scan, or a map of variances or thresholded values"
        elif _form(path) > best:
            yield path, "beside another form (volumes, then CIFTI, then GIFTI, then parcels)"
        else:
            groups[_owner(name)].append(path)
    n_owned = sum(len(paths) for (_, subject), paths in groups.items() if subject)
    for (_, subject), paths in groups.items():
        kind = next(kind for kind in KINDS if any(re.search(kind, path.name) for path in paths))
        for path in paths:
            if not subject and n_owned > len(paths):
                yield path, "with no subject in the path"
            elif not re.search(kind, path.name):
                yield path, "beside a better kind of map (z, then t, then the effect)"


def _form(path: Path) -> int:
    if not is_surface(path):
        return 0
    return 3 if ".pscalar" in path.name else 2 if path.suffix == ".gii" else 1


def _owner(name: str) -> tuple[str, str]:
    """Return the folder that holds the subjects, and the subject."""
    match = re.search(SUBJECT, name, re.I)
    if not match:
        return name.partition("/")[0] if "/" in name else "", ""
    return name[: match.start()].rpartition("/")[0], _matched(SUBJECT, name)


def _volumes(path: Path, name: str) -> list[tuple[str, str]]:
    """A subject's 4D file holds contrasts. Any other is taken to hold one map of each subject."""
    n_volumes = 1
    with suppress(InputError):  # the survey says what is wrong with it
        n_volumes = count_volumes(open_any(path))
    if n_volumes == 1:
        return [(name, "")]
    word = "volume" if _matched(SUBJECT, name) else "subject"
    return [(f"{name}_{word}{volume}", str(volume)) for volume in range(n_volumes)]


def _account(n_images: int, reasons: dict[Path, str]) -> Iterator[str]:
    yield f"The table lists {n_images - len(reasons)} of the {counted(n_images, 'image')} found."
    for reason in dict.fromkeys(reasons.values()):
        paths = [str(path) for path in reasons if reasons[path] == reason]
        examples = ", ".join(paths[:3]) + (", ..." if paths[3:] else "")
        yield f"Left out, {reason}: {len(paths)} ({examples})."


def _matched(pattern: str, name: str) -> str:
    match = re.search(pattern, name, re.I)
    return next(filter(None, match.groups())) if match else ""


def _contrasts(names: list[str]) -> list[str]:
    words = [
        re.findall(r"[^/_.;]+", re.sub(f"{SUBJECT}|{REPEAT}", "", name, flags=re.I))
        for name in names
    ]
    common = set.intersection(*map(set, words)) if words else set()
    distinct = [dict.fromkeys(word for word in name if word not in common) for name in words]
    return [
        "_".join(word.removeprefix("contrast-").strip("- ") for word in name) for name in distinct
    ]
