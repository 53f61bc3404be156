import pytest

from voxdecode.errors import InputError
from voxdecode.plan import input_files, make_plan

COMPONENTS = {"kind": "multilabel", "source": "openfmri-components"}
HAXBY = {"kind": "roi", "source": "haxby2001", "preset": "zhang2017"}


def plan(keys):
    made = make_plan({"analyses": [{"name": "a", **keys}]})
    return made.analyses["a"], made.surveys["a"]


def test_haxby_is_preprocessed_by_default_and_limited_to_its_subjects():
    analysis, survey = plan(HAXBY | {"subjects": [5, "sub-6"], "exclude_runs": ["sub-5_run-09"]})
    assert analysis.preprocess is True
    assert survey.subjects == {"5": ["results/a/data/sub-5"], "6": ["results/a/data/sub-6"]}


def test_the_default_splits_are_those_that_the_subjects_support():
    assert plan(COMPONENTS)[0].splits == ["subject", "contrast", "study"]
    one_study = COMPONENTS | {"subjects": ["ds002_sub01", "ds002_sub02"]}
    assert plan(one_study)[0].splits == ["subject", "contrast"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (COMPONENTS | {"samples": "mine.tsv"}, "'samples' cannot go with"),
        (COMPONENTS | {"structured": "tv-l1"}, "'structured' cannot go with"),
        (COMPONENTS | {"labels": "absent.tsv"}, "absent.tsv: there is no such file"),
        (COMPONENTS | {"subjects": ["ds06A_sub01"]}, "Did you mean 'ds006A_sub01'"),
        (COMPONENTS | {"subjects": ["ds002_sub01"], "splits": ["study"]}, "only one study"),
        (COMPONENTS | {"source": "neurovault"}, "needs the key 'collection'"),
        (HAXBY | {"subjects": [7]}, "no subject '7'"),
        (HAXBY | {"bids": "mine"}, "'bids' cannot go with"),
        (HAXBY | {"task": "objects"}, "only 'objectviewing'"),
        (HAXBY | {"preprocess": False}, "'OTC' needs a standard space"),
        (HAXBY | {"exclude_runs": ["sub-5_run-12"]}, "names no run"),
        (HAXBY | {"categories": [{"name": "x", "conditions": ["faces", "cat"]}]}, "mean 'face'"),
        (HAXBY | {"source": "simulated", "preprocess": True}, "in MNI space already"),
    ],
)
def test_keys_that_do_not_fit_the_source_are_refused_before_any_download(keys, cause):
    with pytest.raises(InputError, match=cause):
        plan(keys)


def test_a_manifests_rows_are_checked(tmp_path):
    (tmp_path / "sums.csv").write_text("path,md5\nsub-1/anat/sub-1_T1.nii.gz,none\n")
    with pytest.raises(InputError, match=r"(?s)line 2: .*sub-1_T1w.*'none' is not an MD5"):
        plan(HAXBY | {"manifest": str(tmp_path / "sums.csv")})


def test_tables_that_steer_a_download_are_among_the_inputs(tmp_path):
    texts = {
        "samples": "id\tcontrast\n" + "".join(f"{i}\t{'ab'[i % 2]}\n" for i in range(6)),
        "labels": "contrast\tlabels\na\tA\nb\tB\n",
        "manifest": f"path\tmd5\nsub-1/anat/sub-1_T1w.nii.gz\t{'0' * 32}\n",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.tsv").write_text(text)
    samples, labels, manifest = (str(tmp_path / f"{name}.tsv") for name in texts)
    collection = {"source": "neurovault", "collection": 1, "samples": samples, "labels": labels}
    assert samples in input_files(*plan(COMPONENTS | collection))
    assert manifest in input_files(*plan(HAXBY | {"manifest": manifest}))
