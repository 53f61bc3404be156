"""The verdict on a multilabel decoder, for the workflow, the API and the calibration study."""

from voxdecode.inference.coverage import Doubt
from voxdecode.inference.finding import Finding, judge, obstacle
from voxdecode.inference.multilabel.agreement import Agreement
from voxdecode.inference.multilabel.prospects import Flaw, Prospect


def finding(
    prospect: Prospect,
    p: float,
    agreement: Agreement,
    alpha: float,
    permutations: int,
    doubts: tuple[Doubt, ...] = (),
) -> Finding:
    """Judge the deciding split's corrected `p`. People must agree too, if there are enough."""
    if agreement.can_pass(alpha) and prospect.split != "image":
        p = max(p, agreement.p)
    return judge(
        p,
        alpha,
        confounded=Flaw.SITE if prospect.flaw is Flaw.SITE else None,
        untestable=prospect.flaw or obstacle(alpha, permutations, prospect.smallest_p),
        doubts=doubts,
    )
