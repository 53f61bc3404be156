"""Read back the maps of parcels or spheres, and draw them."""

from dataclasses import replace
from functools import reduce

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.inference.within.design import GROUP
from voxdecode.inference.within.maps import map_stem
from voxdecode.locations import file_name
from voxdecode.report.brain.figure import brain_figure
from voxdecode.report.brain.maps import BrainMap, Scale
from voxdecode.report.page import Figure
from voxdecode.report.within.results import Results
from voxdecode.report.within.wording import set_text

MOST_MAPS = 8  # in one figure


def whose(subject: str) -> str:
    return "Group mean" if subject == GROUP else f"Subject {subject}"


def score_figure(
    name: str, categories: str, subjects: list[str], what: str, results: Results
) -> Figure:
    """Some subjects' maps of one category set, where `what` has the scores."""
    measure, chance = results.measure, results.table("scores", categories=categories)["chance"]
    label = f"{measure.label.capitalize()} (chance is {measure.text(chance.iloc[0])})"
    caption = f"{categories}: the {measure.label} of {what}, fading out at chance."
    if len(subjects) > MOST_MAPS:
        caption += " The other subjects' maps are in maps/."
    maps = [
        read_map(subject, categories, measure.name, results) for subject in subjects[:MOST_MAPS]
    ]
    scale = Scale(label, chance.iloc[0], percent=measure.unit == "%")
    return brain_figure(f"{name}_{file_name(categories)}", caption, maps, scale)


def evidence_figures(subjects: list[str], results: Results) -> list[Figure]:
    """The corrected p and the prevalence, for the sets in which they show anything."""
    figures, bound = [], f"{100 * (1 - results.alpha):g}% lower bound"
    kinds = {
        "logp": (Scale("−log10 of the corrected p"), "The corrected p: 2 stands for 0.01."),
        "prevalence": (
            Scale("Share of people, at least", top=1, percent=True),
            f"How many people have the effect in each place: a {bound}, corrected for all places.",
        ),
    }
    for what, (scale, caption) in kinds.items():
        layout = {subject: _layout(subject, results) for subject in subjects[:MOST_MAPS]}
        maps = [
            read_map(subject, categories, what, results)
            for subject, space in layout.items()
            for categories in results.categories
            if space.paths(map_stem(results.folder, subject, categories, what))[0].exists()
        ]
        if shown := [each for each in maps if each.values.max() > 0][:MOST_MAPS]:
            figures.append(brain_figure(what, caption, shown, scale))
    return figures


def read_map(
    subject: str, categories: str, what: str, results: Results, outline: str = "significant"
) -> BrainMap:
    layout = _layout(subject, results)
    stems = {
        name: map_stem(results.folder, subject, categories, name)
        for name in (what, "searched", outline)
    }
    space = layout.take(layout.read(stems["searched"]) > 0)
    is_tested = space.paths(stems[outline])[0].exists()
    passed = space.read(stems[outline]) > 0 if is_tested else None
    title = f"{whose(subject)}: {set_text(categories, results)}"
    return BrainMap(
        title, space, space.read(stems[what]), passed, _anatomy(subject, layout, results)
    )


def _layout(subject: str, results: Results) -> Space:
    """Every place of a subject's grid or mesh; the group's is that of the first subject."""
    space = results.space(results.subjects[0] if subject == GROUP else subject)
    return replace(space, places=np.arange(space.n_places))


def _anatomy(subject: str, layout: Space, results: Results) -> Floats | None:
    """The mean image, which stands in for the template outside MNI space."""
    if not isinstance(layout, Volume):
        return None
    names = results.subjects[:MOST_MAPS] if subject == GROUP else [subject]
    alike = [name for name in names if layout.matches(results.space(name))]
    means = (np.load(results.patterns / f"{file_name(name)}_mean.npy") for name in alike)
    return layout.on_grid(reduce(np.add, map(np.abs, means)))
