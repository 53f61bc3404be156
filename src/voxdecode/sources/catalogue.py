"""What each source holds, known without fetching it, and where its files will be."""

from voxdecode.config.resolve import Settings
from voxdecode.errors import suggestion
from voxdecode.inputs.survey import Survey
from voxdecode.sources import planted


def survey_source(analysis: Settings) -> Survey:
    """Point the analysis at the files that sources.smk will write, as if they were the user's."""
    data = analysis["folder"] + "/data"
    if analysis["kind"] == "multilabel":
        from voxdecode.sources.catalogue_maps import survey_maps_source

        return survey_maps_source(analysis, data)
    analysis["bids"], analysis["task"] = data, planted.TASK
    everything = [{"name": "4-way", "conditions": list(planted.CONDITIONS)}]
    analysis["categories"] = analysis["categories"] or everything
    subjects = analysis["subjects"] or planted.SUBJECTS
    return Survey(
        problems=[
            f"there is no subject '{subject}'. {suggestion(subject, planted.SUBJECTS)}"
            for subject in subjects
            if subject not in planted.SUBJECTS
        ],
        n_samples=planted.N_RUNS * len(planted.CONDITIONS) * planted.BLOCK_VOLUMES,
        n_voxels=16000,
        subjects={subject: [f"{data}/sub-{subject}"] for subject in subjects},
        masks=[roi["mask"] for roi in analysis.get("rois", []) if roi["mask"]],
    )
