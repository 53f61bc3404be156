"""Say what keeps a split from deciding, and what would help."""

from collections.abc import Collection

from voxdecode.inference.multilabel.prospects import Flaw, Prospect

GROUP_NAMES = {
    "image": "images",
    "subject": "subjects",
    "contrast": "contrasts",
    "study": "studies",
}


def weakness(prospect: Prospect) -> str:
    held_out = f"With {GROUP_NAMES[prospect.split]} held out"
    if prospect.flaw:
        return f"{held_out}, {prospect.flaw}."
    return (
        f"{held_out}, there are too few distinct labellings: even perfect maps would give "
        f"p = {prospect.smallest_p:.2g}."
    )


def remedy(prospect: Prospect, splits: Collection[str]) -> str:
    """`splits` are all those that the analysis runs."""
    if prospect.flaw is Flaw.SITE:
        return "It takes maps with and without a label from the same site."
    if prospect.split == "image" and prospect.flaw is Flaw.SAME_PEOPLE:
        return "For a verdict, add 'subject' or 'study' to 'splits'."
    if prospect.flaw is Flaw.SAME_PEOPLE:
        return "One person's contrasts can share their noise, so it takes maps of other people."
    if prospect.split in ("image", "subject"):
        return "It takes more people, with labels that differ within a study."
    advice = "It takes about ten contrasts, with each label in several and absent from several."
    if prospect.flaw is Flaw.FIXED:
        advice = "It takes more studies or cohorts, or labels that differ within them."
    if not {"image", "subject"} & {*splits}:
        advice += " Or give each map's 'subject'; if all differ, add 'image' to 'splits'."
    return advice
