"""Spheres, clusters and written maps on the surface."""

import shutil
import subprocess

import nibabel
import numpy as np
import pytest
from nilearn.surface import load_surf_data
from scipy.spatial.distance import cdist
from support.surfaces import ALONG, HALF, STEP, save_cifti, save_gifti, save_mesh

from voxdecode.data.space import Space
from voxdecode.errors import InputError
from voxdecode.inputs.surfaces.files import open_surface
from voxdecode.inputs.surfaces.meshes import space_of_surface
from voxdecode.report.brain.surfaces import surface_views

needs_workbench = pytest.mark.skipif(not shutil.which("wb_command"), reason="no wb_command")


@pytest.fixture(scope="module")
def spaces(tmp_path_factory):
    folder, ones = tmp_path_factory.mktemp("spaces"), np.ones(2 * HALF)
    mesh = save_mesh(folder / "{hemi}.surf.gii")
    paths = save_gifti(folder / "{hemi}.func.gii", ones), save_cifti(folder / "a.dscalar.nii", ones)
    return [space_of_surface(open_surface(path), mesh) for path in paths]


def test_a_sphere_is_a_disc_of_the_unfolded_sheet(spaces):
    left = spaces[0].take(np.arange(HALF))
    row, column = np.divmod(np.arange(HALF), ALONG)
    unfolded = np.column_stack([STEP * row + (row >= 12), STEP * column])  # the fold is 3 mm wide
    distances = cdist(unfolded, unfolded)
    for members, exact in zip(spaces[0].within(np.arange(HALF), 6), distances, strict=True):
        assert set(np.flatnonzero(exact <= 6 / 1.09)) <= {*members}
        assert exact[members].max() <= 6.001
    assert np.linalg.norm(left.positions()[0] - left.positions()[HALF - ALONG]) == 3


def test_distance_runs_through_vertices_that_have_no_data(spaces):
    kept = np.flatnonzero(np.arange(2 * HALF) // ALONG != 3)
    whole, holed = spaces[0].within(kept, 6), spaces[0].take(kept).within(np.arange(len(kept)), 6)
    for before, after in zip(whole, holed, strict=True):
        assert list(kept[after]) == list(np.intersect1d(before, kept))


def test_spheres_and_clusters_stay_in_their_structure(spaces):
    space = spaces[1]
    thalamus = np.arange(2 * HALF - 96, 2 * HALF - 48)
    near = cdist(*[space.positions()[thalamus]] * 2) <= 4
    for members, expected in zip(space.within(thalamus, 4), near, strict=True):
        assert list(members) == list(thalamus[expected])
    assert [len(each) for each in space.clusters(np.ones(2 * HALF, bool))] == [288, 192, 48, 48]


def test_clusters_follow_the_mesh_and_are_ranked_by_area(spaces):
    rim, facing, fold = [0, 1, 2], [HALF - ALONG], [11 * ALONG + 5, 12 * ALONG + 5]
    marked = np.isin(np.arange(2 * HALF), [*rim, *facing, *fold])
    assert list(map(list, spaces[0].clusters(marked))) == [fold, rim, facing]
    assert spaces[0].mesh.vertex_areas.sum() == pytest.approx(2 * (22 * STEP + 3) * 11 * STEP)


@pytest.mark.parametrize("kind", [0, 1], ids=["gifti", "cifti"])
def test_maps_are_written_as_they_were_read(spaces, kind, tmp_path):
    columns, values = np.arange(5, 2 * HALF, 7), np.arange(1.0, 2 * HALF + 1)
    spaces[kind].take(columns).save(tmp_path / "space.npz")
    space = Space.load(tmp_path / "space.npz")
    space.write(values[columns], tmp_path / "map")
    paths = space.paths(tmp_path / "map")
    if kind:
        assert [path.name for path in paths] == ["map.dscalar.nii"]
        stored = nibabel.load(paths[0]).get_fdata()[0]
    else:
        assert [path.name for path in paths] == ["map.L.func.gii", "map.R.func.gii"]
        stored = np.concatenate([load_surf_data(path) for path in paths])
    np.testing.assert_array_equal(stored, np.where(np.isin(values - 1, columns), values, 0))
    np.testing.assert_array_equal(space.read(tmp_path / "map"), values[columns])


@needs_workbench
def test_workbench_combines_a_written_map_with_the_file_that_was_read(tmp_path):
    given = save_cifti(tmp_path / "given.dscalar.nii", np.ones(2 * HALF))
    open_surface(given).space.write(np.arange(2 * HALF), tmp_path / "ours")
    command = ["wb_command", "-cifti-math", "a + b", "sum.dscalar.nii", "-var", "a", given]
    subprocess.run([*command, "-var", "b", "ours.dscalar.nii"], cwd=tmp_path, check=True)
    total = open_surface(tmp_path / "sum.dscalar.nii").read()[0]
    np.testing.assert_array_equal(total, np.arange(2 * HALF) + 1)


@pytest.fixture
def fslr(shared):
    folder = shared / "data/surfaces"
    mesh = str(folder / "fs_LR.32k.{hemi}.midthickness.surf.gii")
    image = open_surface(folder / "Glasser_2016.32k.{hemi}.label.gii")
    return space_of_surface(image, mesh), image.read()[0], mesh


@needs_workbench
def test_distances_are_workbenchs(fslr, tmp_path):
    space, labels, mesh = fslr
    for centre in (100, 20_000):
        command = ["wb_command", "-surface-geodesic-distance", mesh.format(hemi="L"), str(centre)]
        subprocess.run([*command, tmp_path / "d.func.gii"], check=True)
        near = (load_surf_data(tmp_path / "d.func.gii") <= 12.0001) & (labels[:32492] > 0)
        assert list(space.within(np.array([centre]), 12)[0]) == list(np.flatnonzero(near))
    with pytest.raises(InputError, match="'radius' of 60 mm"):
        space.within(np.array([100]), 60)


def test_the_medial_wall_is_in_no_sphere_and_shows_in_no_lateral_view(fslr):
    space, labels, _ = fslr
    np.testing.assert_array_equal(space.searchable(), np.flatnonzero(labels))
    assert labels[space.within(space.wall[::20], 6).columns].all()
    shown = {
        view.name: (labels[view.columns[view.columns >= 0]] == 0).mean() > 0.1
        for view in surface_views(space, labels)
    }
    assert [name for name in shown if not shown[name]] == ["left lateral", "right lateral"]


def test_fsaverage5_needs_no_mesh_and_other_surfaces_ask_for_one(tmp_path):
    def space(name, count):
        return space_of_surface(open_surface(save_gifti(tmp_path / name, np.ones(2 * count))))

    known = space("{hemi}.func.gii", 10242)
    assert 20 < known.within(known.searchable()[::50], 10).sizes.mean() < 80
    assert 1200 < len(known.wall) < 1800 and abs(known.positions()[known.wall, 0]).mean() < 15
    for other in space("a.{hemi}.gii", 642), space("hemi-{hemi}_space-onavg_bold.gii", 10242):
        with pytest.raises(InputError, match="Set 'mesh'"):
            other.within(np.arange(1), 6)
