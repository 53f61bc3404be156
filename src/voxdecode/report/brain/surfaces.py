"""Lateral, medial and ventral views of the cortex, inflated enough to see into the sulci."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.greyordinates import SIDES
from voxdecode.data.mesh import Mesh
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.report.brain.maps import View
from voxdecode.report.brain.slices import slices

PIXELS = 210  # along a hemisphere's longer side
VERTICES_PER_ROUND = 250  # of smoothing: a finer mesh needs more rounds to open as far
MOST_ROUNDS = 400
# From the left, the right and below. Rows point towards the viewer, to the right and down.
CAMERAS = np.diag([-1, -1, -1]), np.diag([1, 1, -1]), np.diag([-1, 1, -1])[::-1]
SAMPLES = 2_000_000  # points on triangles that are drawn at once


def surface_views(space: Surface, strength: Floats) -> list[View]:
    """The hemispheres from outside, the midline and below, then a slice through any subcortex."""
    views: list[View] = []
    below: list[tuple[Ints, Floats]] = []
    for side in space.layout.n_vertices if space.mesh else ():
        span = space.layout.span(side)
        *upright, ventral = (
            (np.where(vertices >= 0, space.columns_at(vertices + span.start), -1), grey)
            for vertices, grey in _pictures(space.mesh, span)
        )
        below.insert(0, ventral)
        for from_right, picture in enumerate(upright):
            name = "lateral" if from_right == (side == "R") else "medial"
            ends = ("P", "A") if from_right else ("A", "P")
            views.append(View(*picture, f"{SIDES[side]} {name}", ends))
    if len({columns.shape[1] for columns, _ in below}) == 1:  # each is longest from back to front
        columns, grey = map(np.vstack, zip(*below, strict=True))
        views.append(View(columns, grey, "below, R on top" if below[1:] else "below", ("P", "A")))
    deep, voxels = space.subcortex()
    if voxels:
        cut = slices(voxels, None, strength[deep], wide=False)[-1]
        views.append(replace(cut, columns=np.append(deep, -1)[cut.columns]))
    return views


def in_rows(space: Space) -> View:
    """Columns whose positions are unknown, in their order, as the lines of a page."""
    height = max(1, round(np.sqrt(len(space) / 8)))
    cells = np.arange(height * -(-len(space) // height)).reshape(height, -1)
    zoom = max(1, 3 * PIXELS // cells.shape[1])
    columns = np.where(cells < len(space), cells, -1).repeat(zoom, 0).repeat(zoom, 1)
    return View(columns, np.where(columns >= 0, 0.4, np.nan), f"{space.unit}, in their order")


@lru_cache(4)
def _pictures(mesh: Mesh, span: range) -> list[tuple[Ints, Floats]]:
    """Return a hemisphere's vertex and shade at each pixel, in each of `CAMERAS`."""
    faces = mesh.faces[(mesh.faces[:, 0] >= span.start) & (mesh.faces[:, 0] < span.stop)]
    folded = Mesh(mesh.points[span].astype(float), faces - span.start)
    points = _inflated(folded)
    a, b, c = points[folded.faces.T]
    normals = np.zeros_like(points)
    np.add.at(normals, folded.faces, np.cross(b - a, c - a)[:, None])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    normals *= np.sign(np.vdot(normals, points - points.mean(axis=0))) or 1
    height = np.einsum("ij,ij->i", folded.points - points, normals)
    gyrus = np.tanh((height - np.median(height)) / (height.std() + 1e-6))
    pictures = []
    for camera in CAMERAS:
        shade = (0.68 + 0.2 * gyrus) * (0.45 + 0.55 * np.abs(normals @ camera[0]))
        vertices = _nearest_vertices(points @ camera.T, folded.faces)
        pictures.append((vertices, np.where(vertices >= 0, shade[vertices], np.nan)))
    return pictures


def _inflated(mesh: Mesh) -> Floats:
    points, links = mesh.points, mesh.edges.astype(float)
    counts = 1 + links.sum(axis=1)[:, None]
    for _ in range(min(len(points) // VERTICES_PER_ROUND, MOST_ROUNDS)):
        points = (points + links @ points) / counts
    return points


def _nearest_vertices(points: Floats, faces: Ints) -> Ints:
    """Draw triangles whose coordinates run towards the viewer, to the right and down."""
    flat = points[:, :0:-1] - points[:, :0:-1].min(axis=0)
    flat *= (PIXELS - 1) / (flat.max() or 1)
    shape = np.rint(flat.max(axis=0)).astype(int) + 1
    depths, vertices = np.full(shape.prod(), -np.inf), np.full(shape.prod(), -1)
    # Points at most half a pixel apart leave no gap in a triangle.
    steps = np.ceil(2 * np.ptp(flat[faces], axis=1).max(axis=1) + 1e-9).astype(int)
    for count in np.unique(steps):
        i, j = np.triu_indices(count + 1)
        weights = np.column_stack([i, j - i, count - j]) / count
        alike = faces[steps == count]
        for part in np.array_split(alike, 1 + len(alike) * len(weights) // SAMPLES):
            pixels = (np.rint(weights @ flat[part]).astype(int) @ [shape[1], 1]).ravel()
            depth = (points[part, 0] @ weights.T).ravel()
            np.maximum.at(depths, pixels, depth)
            in_front = depth == depths[pixels]
            vertices[pixels[in_front]] = part[:, weights.argmax(axis=1)].ravel()[in_front]
    return vertices.reshape(shape)
