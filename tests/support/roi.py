"""Run an ROI analysis's scripts in this process, on patterns that are already in memory."""

import json
import runpy
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
from support.workflow import ROOT

from voxdecode.calibration.roi_data import Truth, random_orders, simulate_subject
from voxdecode.config.resolve import resolve
from voxdecode.config.settings import Category
from voxdecode.inference.within.gather import gather, gather_variants
from voxdecode.locations import file_name
from voxdecode.report.html import write_report
from voxdecode.report.within.compose import roi_page
from voxdecode.runtime.batches import batch_names
from voxdecode.seeds import generator
from voxdecode.tidy import write_tidy
from voxdecode.within.categories import category_sets

FOUR, TWO = {"name": "4-way", "conditions": [*"abcd"]}, {"name": "2-way", "conditions": [*"ab"]}


def subject(number=0, orders=None, **truth):
    """Conditions a-d in six runs; `orders` is (run, place), and `truth` goes to `Truth`."""
    rng = generator(0, "test subject", number)
    orders = random_orders(rng) if orders is None else np.asarray(orders)
    return simulate_subject(rng, orders, Truth(**truth))


def coded(patterns, category=FOUR, name="1"):
    return category_sets(patterns, [Category.of(category)], name)[0]


def untimed(patterns):
    return patterns.with_samples(times=np.full(len(patterns.samples.runs), np.nan))


def analyse(folder, subjects, regions, report=True, **keys):
    """Return the tidy tables, and the report's summary. `regions` maps ROI names to columns.

    A region is a control if its name starts so, unless `keys` holds `rois`.
    """
    rois = [
        {"name": name, "role": "control" if name.startswith("control") else "target", "mask": "-"}
        for name in regions
    ]
    usual = {"rois": rois, "categories": [FOUR, TWO], "draws": 2, "permutations": 39}
    config = {"name": "test", "kind": "roi", "fractions": [0.5, 1]} | usual | keys
    (given,) = resolve({"results": str(folder), "analyses": [config]})["analyses"]
    out, files = folder / "test", {"matched": [], "nulls": [], "audits": []}
    variants = [f"{k}-{v}" for k, values in given.variants.items() for v in values or []]
    for label, patterns in subjects.items():
        _Jobs(out / "work", given, files, label).run(patterns, regions, variants)
    tables = gather(files, list(subjects), vars(given))
    if variants:
        tables["variants"] = gather_variants(files, list(subjects), variants, vars(given))
    if not report:
        return tables, None
    for name, table in (tables | {"checksums": pd.DataFrame(columns=["path", "sha256"])}).items():
        write_tidy(table, out / f"{name}.tsv")
    write_report(roi_page(given), given)
    return tables, json.loads((out / "summary.json").read_text())


class _Jobs(SimpleNamespace):
    """One subject's jobs. Their outputs are listed in `files`, as the gathering rule lists them."""

    def __init__(self, work, given, files, label):
        super().__init__(work=work, given=given, files=files, label=label, stem=file_name(label))

    def run(self, patterns, regions, variants):
        whole = self.output("patterns", f"patterns/{self.stem}.npz")
        patterns.save(whole)
        self.image(f"patterns/{self.stem}_mean", patterns, 1 + patterns.values[0] ** 2)
        kept = (
            pd.Series(patterns.samples.conditions, name="condition").value_counts().rename("kept")
        )
        self.table("counts", kept.reset_index().assign(censored=0, excluded=0))
        self.table("excluded_runs", pd.DataFrame(columns=["run", "reason"]))
        for block in batch_names(self.given.permutations):
            self.script("audit", "audits", [whole], batch=block)
        paths = {name: self.region(name, patterns.take(regions[name])) for name in regions}
        for name, path in paths.items():
            self.decode(file_name(name), path, variants)
        roles = {roi.name: roi.role for roi in self.given.rois}
        for target in (name for name in roles if roles[name] == "target"):
            for control in (name for name in roles if roles[name] == "control"):
                names = {"roi": file_name(target), "control": file_name(control)}
                self.script("match", "matched", [paths[target], paths[control]], **names)

    def region(self, name, patterns):
        path = self.output("region patterns", f"regions/{self.stem}/{file_name(name)}.npz")
        patterns.save(path)
        self.image(path.removesuffix(".npz"), patterns, np.ones(len(patterns.space)))
        facts = {"roi": name, "n_voxels": len(patterns.space), "coverage": 1, "grey_matter": None}
        self.table("regions", pd.DataFrame([facts]))
        return path

    def decode(self, roi, path, variants):
        for block in batch_names(self.given.draws):
            self.script("sweep", "sweeps", [path], roi=roi, batch=block)
        for variant, suffix in {"plain": "", **{name: f" {name}" for name in variants}}.items():
            self.script("whole", f"wholes{suffix}", [path], variant=variant)
            for block in batch_names(self.given.permutations):
                self.script("null", f"nulls{suffix}", [path], variant=variant, batch=block)

    def output(self, kind, name):
        (self.work / name).parent.mkdir(parents=True, exist_ok=True)
        self.files.setdefault(kind, []).append(str(self.work / name))
        return self.files[kind][-1]

    def numbered(self, kind, extension):
        return self.output(kind, f"{kind}/{len(self.files.get(kind, []))}.{extension}")

    def table(self, kind, frame):
        write_tidy(frame.assign(subject=self.label), self.numbered(kind, "tsv"))

    def image(self, stem, patterns, values):
        patterns.space.write(values, self.work / stem)

    def script(self, name, kind, inputs, **wildcards):
        job = SimpleNamespace(
            input=inputs,
            output=[self.numbered(kind, "npy" if name in ("null", "audit") else "npz")],
            log=[None],
            params=SimpleNamespace(**vars(self.given)),
            wildcards=SimpleNamespace(subject=self.stem, **wildcards),
        )
        with mock.patch("voxdecode.runtime.job.start_job"):
            runpy.run_path(str(ROOT / "scripts" / f"roi_{name}.py"), {"snakemake": job})
