"""A searchlight's `search_mask`, as a region that is checked and placed like an ROI."""

from collections.abc import Mapping
from typing import Any

from voxdecode.inputs.regions import SHAPE_KEYS, Roi


def search_regions(analysis: Mapping[str, Any]) -> list[Roi]:
    """Return the one region, or none if there is no mask."""
    blank = dict.fromkeys([*SHAPE_KEYS, "space"])
    path = analysis.get("search_mask")
    return [blank | {"name": "search_mask", "mask": path}] if path else []
