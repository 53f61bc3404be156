"""Run an ROI analysis's scripts in this process, on patterns that are already in memory."""

import json
import runpy
from collections import defaultdict
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
from support.blocks import Truth, random_orders, simulate_subject
from support.workflow import ROOT

from voxdecode.config.resolve import resolve
from voxdecode.config.settings import Category
from voxdecode.costs.regions import matched_draws, variant_names
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.inference.within.gather import gather, gather_variants
from voxdecode.inference.within.maps import write_parcel_maps
from voxdecode.locations import file_name
from voxdecode.report.html import write_report
from voxdecode.report.within.compose import roi_page
from voxdecode.runtime.batches import NO_BATCH, batch_names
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


def analyse(folder, subjects, regions, report=True, parcels=None, **keys):
    """Return the tidy tables, and the report's summary. `regions` maps ROI names to columns.

    A region is a control if its name starts so, unless `keys` holds `rois`. `parcels` maps
    subjects to their own parcels' columns.
    """
    out = folder / "test"
    rois = [
        {"name": name, "role": "control" if name.startswith("control") else "target", "mask": "-"}
        for name in regions
    ]
    usual = {"rois": rois, "categories": [FOUR, TWO], "draws": 2, "permutations": 39}
    usual |= {"atlas": "atlas.nii", "draws": 0} if parcels else {}
    config = {"name": "test", "kind": "roi", "fractions": [0.5, 1]} | usual | keys
    (given,) = resolve({"results": str(folder), "analyses": [config]})["analyses"]
    files, variants = defaultdict(list), variant_names(given)
    for label, patterns in subjects.items():
        _Jobs(out / "work", given, files, label).run(patterns, regions, (parcels or {}).get(label))
    tables = gather(files, list(subjects), given)
    if variants:
        tables["variants"] = gather_variants(files, list(subjects), variants, given)
    if parcels:
        write_parcel_maps(files, list(subjects), tables, given)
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

    def run(self, patterns, regions, parcels):
        self.patterns = self.output("patterns", f"patterns/{self.stem}.npz")
        patterns.save(self.patterns)
        mean = patterns.space.on_grid(1 + patterns.values[0] ** 2)
        np.save(self.work / f"patterns/{self.stem}_mean.npy", mean.ravel())
        kept = pd.Series(patterns.samples.conditions, name="condition").value_counts()
        self.table(
            "counts", kept.rename("kept").reset_index().assign(censored=0, excluded=0, lost=0)
        )
        self.table("excluded_runs", pd.DataFrame(columns=["run", "reason"]))
        for batch in batch_names(self.given.permutations):
            self.script("audit", "audits", {"patterns": self.patterns}, batch=batch)
        parts = {"rois": regions, "parcels": parcels}
        paths = {
            kind: self.place(kind, own, len(patterns.space)) for kind, own in parts.items() if own
        }
        for kind, path in paths.items():
            self.decode(
                {"patterns": self.patterns, "members": path, "controls": self.files["rois"][-1:]},
                kind == "rois",
            )

    def place(self, kind, regions, n_voxels):
        members = Neighbourhoods.named(
            {name: np.arange(n_voxels)[own] for name, own in regions.items()}
        )
        facts = {
            "roi": members.names,
            "n_voxels": members.sizes,
            "coverage": 1,
            "grey_matter": None,
        }
        self.table("regions", pd.DataFrame(facts))
        members.save(path := self.output(kind, f"regions/{self.stem}/{kind}1.npz"))
        return path

    def decode(self, inputs, predicts):
        for batch in batch_names(self.given.draws):
            self.script("roi_sweep", "sweeps", inputs, batch=batch)
        for variant in ["plain", *variant_names(self.given)]:
            self.predicts = predicts and variant == "plain"
            for batch in batch_names(self.given.permutations) or [NO_BATCH]:
                kind = "scores" if variant == "plain" else variant
                self.script("roi_null", kind, inputs, variant=variant, batch=batch)
        if any(roi.role == "control" for roi in self.given.rois):
            self.script("roi_match", "matched", inputs)

    def output(self, kind, name):
        (self.work / name).parent.mkdir(parents=True, exist_ok=True)
        self.files[kind].append(str(self.work / name))
        return self.files[kind][-1]

    def numbered(self, kind, extension):
        return self.output(kind, f"{kind}/{len(self.files[kind])}.{extension}")

    def table(self, kind, frame):
        write_tidy(frame.assign(subject=self.label), self.numbered(kind, "tsv"))

    def script(self, name, kind, inputs, **wildcards):
        params = vars(self.given) | {
            "settings": vars(self.given),
            "predicts": getattr(self, "predicts", False),
            "controls": [roi.name for roi in self.given.rois if roi.role == "control"],
            "draws": matched_draws(self.given),
        }
        job = SimpleNamespace(
            input=SimpleNamespace(**inputs),
            output=[self.numbered(kind, "npy" if name == "audit" else "npz")],
            log=[None],
            params=SimpleNamespace(**params),
            wildcards=SimpleNamespace(subject=self.stem, chunk="1of1", **wildcards),
        )
        with mock.patch("voxdecode.runtime.job.start_job"):
            runpy.run_path(str(ROOT / "scripts" / f"{name}.py"), {"snakemake": job})
