"""What each value of the key `correction` is called, and what it allows one to claim."""

from dataclasses import dataclass

from voxdecode.inference.searchlight.evidence import CLUSTER_FORMING_Z


@dataclass(frozen=True)
class Correction:
    name: str
    statistic: str
    method: str
    claim: str  # with {radius}


CORRECTIONS = {
    "tfce": Correction(
        "threshold-free cluster enhancement",
        "enhanced score",
        "threshold-free cluster enhancement (Smith and Nichols, 2009; extent exponent 0.5, height "
        "exponent 2, integrated exactly)",
        "A significant centre belongs to a stretch of spheres that holds information somewhere. "
        "It can owe its significance to its neighbours, so a cluster's edge is not its source's.",
    ),
    "cluster": Correction(
        "cluster mass",
        "cluster mass",
        f"the mass of clusters above z = {CLUSTER_FORMING_Z}",
        "Each significant cluster holds information somewhere. That does not show it at any one of "
        "its centres, or in each region that it covers.",
    ),
    "voxel": Correction(
        "the voxelwise maximum",
        "z",
        "each centre's z score",
        "There is information somewhere within {radius:g} mm of each significant centre, so "
        "clusters are wider than their sources. Their size is not tested.",
    ),
}
