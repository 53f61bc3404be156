"""Validate a config and fill it in: explicit keys, then the preset, then the safe defaults."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from voxdecode.config.schema import KINDS, as_meant, completed, load_schema, violations
from voxdecode.config.settings import SETTINGS, Analysis, Category, Model, Roi
from voxdecode.errors import refuse, suggestion
from voxdecode.locations import WORKFLOW_ROOT

Keys = dict[str, Any]


def resolve(config: Keys) -> Keys:
    """Return the complete config. With no `analyses`, they are those of the offline demo.

    Each analysis also gets the run's `seed`, `cache` and `mirror`, and its own `folder`.
    """
    schema = load_schema("config")
    config = as_meant(_without_blanks(config), schema)
    if "analyses" not in config:
        config = _read(WORKFLOW_ROOT / "config" / "config.yaml") | config
    refuse(violations(config, schema, "config"))
    config = completed(config, schema)

    analyses = [_without_blanks(analysis) for analysis in config["analyses"]]
    refuse(problem for i, analysis in enumerate(analyses) for problem in _problems(analysis, i))
    shared = {key: config[key] for key in ("seed", "cache", "mirror")}
    config["analyses"] = [
        analysis | shared | {"folder": f"{config['results']}/{analysis['name']}"}
        for analysis in map(_complete, analyses)
    ]
    refuse(_repeated_names(config, "config"))
    return config | {"analyses": list(map(_typed, config["analyses"]))}


def _read(path: Path) -> Keys:
    return yaml.safe_load(path.read_bytes())


def _without_blanks(settings: Keys) -> Keys:
    """A key that is left empty means its default."""
    return {key: value for key, value in settings.items() if value is not None}


def _kind(analysis: Keys) -> str:
    return str(analysis.get("kind", "")).strip().lower()


def _with_preset(analysis: Keys) -> Keys:
    schema = load_schema(*KINDS[_kind(analysis)])
    analysis = as_meant(analysis, schema)
    if isinstance(analysis.get("name"), str):  # macOS pastes an accent as a character of its own
        analysis["name"] = unicodedata.normalize("NFC", analysis["name"])
    presets = schema["properties"].get("preset", {}).get("enum", [])
    if analysis.get("preset") in presets:
        name = analysis["preset"]
    elif analysis.get("source") == "neurosynth":
        name = "neurosynth"
    else:
        return analysis
    preset = _read(WORKFLOW_ROOT / "workflow" / "presets" / f"{name}.yaml")
    return {key: preset[key] for key in schema["properties"] if key in preset} | analysis


def _problems(analysis: Keys, index: int) -> Iterator[str]:
    place = f"analysis '{analysis.get('name', index + 1)}'"
    kind = _kind(analysis)
    if kind in KINDS:
        yield from violations(_with_preset(analysis), load_schema(*KINDS[kind]), place)
        given = _with_preset(analysis)
        if kind == "roi" and not (given.get("rois") or given.get("atlas")):
            yield f"{place}: add the key 'rois', or 'atlas'."
        if given.get("measure") == "distance" and given.get("variants"):
            yield f"{place}: 'variants' change a classifier, and a distance has none. Remove them."
        if given.get("atlas_names") and not given.get("atlas"):
            yield f"{place}: 'atlas_names' names the parcels of an 'atlas'. Add that key."
    else:
        yield f"{place}: set the key 'kind'. {suggestion(kind, KINDS)}"


def _complete(analysis: Keys) -> Keys:
    schema = load_schema(*KINDS[_kind(analysis)])
    complete = completed(_with_preset(analysis), schema)
    if complete["kind"] == "roi":
        usual = (
            {"classifier": "ridge", "draws": 0}
            if complete["atlas"]
            else {"classifier": "svm", "draws": 100}
        )
        complete |= {key: value for key, value in usual.items() if complete[key] is None}
    complete["simulated"] |= complete["source"] == "simulated"
    return complete


def _typed(analysis: Keys) -> Analysis:
    if analysis.get("rois"):
        analysis["rois"] = [Roi(**roi) for roi in analysis["rois"]]
    if analysis.get("rsa"):
        analysis["rsa"] = [Model(**model) for model in analysis["rsa"]]
    if analysis.get("categories"):
        analysis["categories"] = list(map(Category.of, analysis["categories"]))
    return SETTINGS[analysis["kind"]](**analysis)


def _repeated_names(settings: Keys, place: str) -> Iterator[str]:
    """Names choose files, and some file systems ignore case."""
    for key, items in settings.items():
        if isinstance(items, list) and all(isinstance(i, dict) and "name" in i for i in items):
            counts = Counter(item["name"].casefold() for item in items)
            for name in (name for name, count in counts.items() if count > 1):
                yield f"{place}, '{key}': the name '{name}' is used twice. Rename one."
            for item in items:
                yield from _repeated_names(item, f"analysis '{item['name']}'")
