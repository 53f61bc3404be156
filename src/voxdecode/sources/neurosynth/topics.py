"""Neurosynth's 50 topics, under names that a language model gave them."""

import pandas as pd

from voxdecode.sources.facts import NEUROSYNTH_TOPICS
from voxdecode.tidy import read_tidy

CREDIT = (
    "The data are from Neurosynth (Yarkoni et al., 2011), under the Open Database License 1.0. "
    "The topics' names are model-labelled from their words."
)


def topic_kinds() -> pd.Series:
    """Each topic's kind, in Neurosynth's order, by its label. Other kinds than processes say so."""
    table = read_tidy(NEUROSYNTH_TOPICS)
    marks = (" (" + table["kind"] + ")").where(table["kind"] != "process", "")
    return table["kind"].set_axis(table["topic"].map("{:02} ".format) + table["name"] + marks)
