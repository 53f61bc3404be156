"""Compare registration libraries on a simulated head whose motion and warp are known.

    PYTHONPATH=src:tests OMP_NUM_THREADS=1 python benchmarks/registration.py LIBRARY...

The libraries are voxdecode, greedy, simpleitk, ants, dipy and nipy. Install each first; ANTsPy and
nipy need an older numpy, so give them an environment of their own. Every library gets the same
images, one thread, and for the warp the same affine start and brain mask.
"""

import os
import sys
import tempfile
import time
from contextlib import chdir

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, from_matvec
from nilearn import datasets
from scipy import ndimage
from scipy.spatial.transform import Rotation
from support.heads import HAXBY_BOLD, Grid, Head, random_motion

from voxdecode.preprocess.motion import Aligner
from voxdecode.preprocess.volumes import Volume

os.environ["ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"] = "1"
LPS = np.diag([-1.0, -1, 1, 1])  # ITK's axes to NIfTI's, and back
HEAD = Head(tilt=(12, -5, 6), scale=(0.92, 0.95, 0.9), warp_mm=4, seed=1)


def from_itk(matrix, shift, centre):
    matrix, centre = np.reshape(matrix, (3, 3)), np.array(centre)
    return LPS @ from_matvec(matrix, centre + shift - matrix @ centre) @ LPS


def realign_voxdecode(reference, paths):
    aligner = Aligner(Volume.load(reference))
    return [aligner.align(Volume.load(path), np.eye(4))[0] for path in paths]


def realign_greedy(reference, paths):
    from picsl_greedy import Greedy3D

    for path in paths:
        options = "-a -dof 6 -m SSD -n 50x20 -threads 1 -seed 1 -V 0"
        Greedy3D().execute(f"{options} -i {reference} {path} -o rigid.mat")
        yield np.loadtxt("rigid.mat")


def realign_simpleitk(reference, paths):
    import SimpleITK as sitk

    for path in paths:
        method, found = sitk.ImageRegistrationMethod(), sitk.Euler3DTransform()
        method.SetMetricAsMeanSquares()
        method.SetInterpolator(sitk.sitkLinear)
        method.SetOptimizerAsRegularStepGradientDescent(1, 1e-3, 100)
        method.SetOptimizerScalesFromPhysicalShift()
        method.SetShrinkFactorsPerLevel([4, 2])
        method.SetSmoothingSigmasPerLevel([6, 2])
        method.SetInitialTransform(found)
        method.Execute(*(sitk.ReadImage(name, sitk.sitkFloat32) for name in (reference, path)))
        yield from_itk(found.GetMatrix(), found.GetTranslation(), found.GetCenter())


def realign_ants(reference, paths):
    import ants

    for path in paths:
        fit = ants.registration(ants.image_read(reference), ants.image_read(path), "BOLDRigid")
        found = ants.read_transform(fit["fwdtransforms"][0])
        yield from_itk(found.parameters[:9], found.parameters[9:], found.fixed_parameters)


def realign_dipy(reference, paths):
    from dipy.align import affine_registration

    for path in paths:
        options = {"level_iters": [100, 20], "sigmas": [1, 0], "factors": [2, 1]}
        yield affine_registration(path, reference, pipeline=["rigid"], **options)[1]


def realign_nipy(reference, paths):
    from nipy.algorithms.registration.groupwise_registration import SpaceRealign
    from nipy.io.nifti_ref import nifti2nipy

    realigner = SpaceRealign(nifti2nipy(nib.concat_images([reference, *paths])))
    realigner.estimate(refscan=0)
    first, *others = (found.as_affine() for found in realigner._transforms[0])
    return [found @ np.linalg.inv(first) for found in others]


def warp_greedy():
    from picsl_greedy import Greedy3D

    options = "-m NCC 2x2x2 -n 60x40x20 -s 6mm 2mm -sv -wp 0 -threads 1 -seed 1 -V 0"
    Greedy3D().execute(f"{options} -i fixed.nii moving.nii -gm mask.nii -o warp.nii")
    return nib.load("warp.nii").get_fdata().squeeze() @ LPS[:3, :3]


def warp_ants():
    import ants

    fixed, moving, mask = (ants.image_read(f"{name}.nii") for name in ("fixed", "moving", "mask"))
    options = {"initial_transform": "identity", "mask": mask, "reg_iterations": (60, 40, 20)}
    fit = ants.registration(fixed, moving, "SyNOnly", **options)
    return nib.load(fit["fwdtransforms"][0]).get_fdata().squeeze() @ LPS[:3, :3]


def warp_simpleitk():
    import SimpleITK as sitk

    fixed, moving, mask = (sitk.ReadImage(f"{name}.nii") for name in ("fixed", "moving", "mask"))
    method, found = sitk.ImageRegistrationMethod(), sitk.BSplineTransformInitializer(fixed, [6] * 3)
    method.SetMetricAsMattesMutualInformation(32)
    method.SetMetricFixedMask(mask)
    method.SetInterpolator(sitk.sitkLinear)
    method.SetOptimizerAsLBFGSB(numberOfIterations=30)
    method.SetShrinkFactorsPerLevel([4, 2])
    method.SetSmoothingSigmasPerLevel([4, 2])
    method.SetInitialTransform(found)
    method.Execute(fixed, moving)
    grid = fixed.GetSize(), fixed.GetOrigin(), fixed.GetSpacing(), fixed.GetDirection()
    field = sitk.TransformToDisplacementField(found, sitk.sitkVectorFloat64, *grid)
    return sitk.GetArrayFromImage(field).transpose(2, 1, 0, 3) @ LPS[:3, :3]


def warp_dipy():
    from dipy.align.imwarp import SymmetricDiffeomorphicRegistration
    from dipy.align.metrics import CCMetric

    fixed, moving, mask = (Volume.load(f"{name}.nii") for name in ("fixed", "moving", "mask"))
    method = SymmetricDiffeomorphicRegistration(CCMetric(3, radius=2), level_iters=[60, 40, 20])
    grids = {"static_grid2world": fixed.affine, "moving_grid2world": moving.affine}
    # It takes no mask, so the skull is cut away instead.
    return method.optimize(fixed.values, moving.values * mask.values, **grids).get_forward_field()


def timed(function):
    start = time.process_time()
    return function(), time.process_time() - start


def score_realignment(realign):
    motion = np.array([np.eye(4), *random_motion(8, seed=1, mm=2, degrees=2)])
    run = HEAD.bold(Grid(HAXBY_BOLD.shape, HAXBY_BOLD.voxel_mm), motion)
    reference, *paths = (f"{t}.nii" for t in range(len(motion)))
    for volume, path in zip(nib.four_to_three(run), [reference, *paths], strict=True):
        volume.to_filename(path)
    found, seconds = timed(lambda: list(realign(reference, paths)))
    errors = np.linalg.inv(motion[1:]) @ found
    degrees = np.degrees(Rotation.from_matrix(errors[:, :3, :3]).magnitude().max())
    mm = np.linalg.norm(errors[:, :3, 3], axis=1).max()
    return f"{seconds / len(paths):.3f} s a volume, worst {mm:.3f} mm and {degrees:.3f} degrees"


def score_warp(warp):
    image, scan = datasets.load_mni152_template(resolution=2), HEAD.t1()
    fixed, t1 = Volume(image.get_fdata(), image.affine), Volume(scan.get_fdata(), scan.affine)
    brain, points = fixed.values > 0.2, fixed.points()
    unwarped = Head(HEAD.tilt, HEAD.shift, HEAD.scale).to_mni(np.array([*np.eye(3), [0, 0, 0]]))
    start = np.linalg.inv(from_matvec((unwarped[:3] - unwarped[3]).T, unwarped[3]))
    fixed.save("fixed.nii")
    t1.onto(fixed, apply_affine(start, points)).save("moving.nii")
    fixed.with_values(ndimage.binary_dilation(brain, iterations=2)).save("mask.nii")
    field, seconds = timed(warp)
    reached = HEAD.to_mni(apply_affine(start, (points + field)[brain]))
    errors = np.linalg.norm(reached - points[brain], axis=1)
    return f"{seconds:.1f} s, mean {errors.mean():.2f} mm, 99% {np.quantile(errors, 0.99):.2f} mm"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for library in sys.argv[1:]:
            for step, score in (("realign", score_realignment), ("warp", score_warp)):
                if method := globals().get(f"{step}_{library}"):
                    print(f"{library} {step}: {score(method)}", flush=True)
