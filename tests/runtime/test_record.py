import os
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from voxdecode.errors import InputError
from voxdecode.inputs.bold.runs import Run, read_runs, write_runs
from voxdecode.runtime import digests
from voxdecode.runtime.digests import Digests
from voxdecode.runtime.fingerprints import code_fingerprint, value_fingerprint
from voxdecode.runtime.folder import Folders
from voxdecode.runtime.record import Record

TOOK = "Took 0.88 s, 0.88 s of CPU and 137 MB.\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "results/a"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def opened(folder):
    return Record(folder / "record.jsonl", Digests())


def strangers(folder):
    return {str(Path(path).relative_to(folder)) for path in opened(folder).strangers(str(folder))}


def test_files_that_swap_names_are_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "CLOCK_SECONDS", -1)
    write(tmp_path, {"one": "1", "two": "2"})
    for name in "one", "two":
        os.utime(name, (1e9, 1e9))
    first = Digests()
    before = first.of(["one", "two"])
    first.save()
    with monkeypatch.context() as patch:
        patch.setattr(digests, "_sha256", None)
        assert Digests().of(["one", "two"]) == before
    for old, new in ("one", "spare"), ("two", "one"), ("spare", "two"):
        Path(old).rename(new)
    assert Digests().of(["one", "two"]) == before[::-1]


def test_a_folder_of_the_first_release_is_ours_but_for_the_users_additions(folder):
    ours = ["scores.tsv", "report.html", "work/patterns/1.npz", "maps/group/2-way_logp.nii.gz"]
    ours += [f"figures/rois.{form}" for form in ("png", "pdf", "rst")]
    theirs = {"figures/mine.png", "figures/rois.svg", "maps/group/mask.nii.gz", "samples.tsv"}
    write(folder, dict.fromkeys([*ours, *theirs], "x") | {"logs/searchlight_gather.log": "mine"})
    assert strangers(folder) == {*ours, *theirs, "logs/searchlight_gather.log"}
    write(folder, {"logs/searchlight_gather.log": TOOK, "logs/searchlight_report.log": TOOK})
    assert strangers(folder) == theirs
    opened(folder).start([f"{folder}/checksums.tsv"])  # a run that gets no further
    assert strangers(folder) == theirs
    assert not opened(folder).entry([f"{folder}/scores.tsv"])


def test_what_a_killed_job_left_is_ours_but_not_what_follows_a_failed_one(folder):
    figures, scores = f"{folder}/figures", f"{folder}/scores.tsv"
    record = opened(folder)
    record.start([figures])
    record.start([scores])
    record.end([scores], recipe=None)
    with record.path.open("a") as file:
        file.write('{"paths": ["cut sh')
    write(folder, {"figures/half.png": "x", "scores.tsv": "mine"})
    assert strangers(folder) == {"scores.tsv"}
    assert not opened(folder).entry([figures])


def test_a_file_that_is_only_named_like_the_record_is_kept(folder):
    write(folder, {"record.jsonl": '{"mine": 1}\n'})
    with pytest.raises(InputError, match=r"record\.jsonl"):
        Folders().require_ours([(f"{folder}/scores.tsv", opened(folder))], [])


def test_our_own_file_is_kept_once_it_is_an_input_even_through_a_link(folder):
    maps, record = f"{folder}/maps", opened(folder)
    write(folder, {"maps/found.nii": "x"})
    record.end([maps], {"code": "1"})
    Folders().require_ours([(maps, record)], [])
    Path("mask.nii").symlink_to(f"{maps}/found.nii")
    with pytest.raises(InputError, match=r"maps/found.nii \(an input\)"):
        Folders().require_ours([(maps, record)], ["mask.nii"])


def test_only_code_counts_in_a_script(tmp_path):
    versions = {
        "plain.py": "class A:\n    def f():\n        return 'one'\n",
        "told.py": '"""M."""\nclass A:\n  """A."""\n  def f():\n    """F."""\n    return "one"#\n',
        "other.py": "class A:\n    def f():\n        return 'two'\n",
    }
    write(tmp_path, versions)
    plain, told, other = (code_fingerprint(tmp_path / name) for name in versions)
    assert plain == told != other


def test_settings_count_by_value_wherever_their_folder_is():
    @dataclass
    class Settings:
        path: str
        alpha: float
        mirror: str = field(default="", compare=False)

    here = value_fingerprint(Settings("/here/a/data/x", 0.05), "/here/a")
    assert here == value_fingerprint(Settings("/there/b/data/x", 0.05, "mirror"), "/there/b")
    assert here != value_fingerprint(Settings("/here/a/data/x", 0.01), "/here/a")
    assert here != value_fingerprint(Settings("/here/ab/data/x", 0.05), "/here/a")


def test_a_list_of_runs_follows_its_folder():
    def run(folder):
        bold = f"{folder}/data/sub-1/bold.nii"
        return Run("run", "task", "", bold, "data/events.tsv", 2.0, sidecars=[f"{bold}.json"])

    Path("results/a/work").mkdir(parents=True)
    write_runs([run("results/a")], "results/a/work/1.json")
    Path("results/a").rename("b")
    assert read_runs("b/work/1.json") == [run("b")]
