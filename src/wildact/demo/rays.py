"""Ray casting: which solid each ray meets, and the colour there.

Surfaces are matt, so both views see the same colour. Textures are read from a pyramid at the
size of a pixel's footprint, so they do not alias.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.demo.solids import BOX, CAPSULE, HALL
from wildact.demo.textures import FLOOR, LEVELS, SIZE

_RUN = 16  # neighbouring rays that share one list of the solids in their way
_MISS = 1e30

# One solid as one camera sees it. `to_solid` takes the camera's axes to the solid's; `bounds` is
# left, top, right, bottom in x / z and y / z; `light` points to the lamp, in the solid's axes.
PLACED = np.dtype(
    [
        ("shape", "i8"),
        ("texture", "i8"),
        ("to_solid", "f8", (3, 4)),
        ("reach", "f8", 3),
        ("bounds", "f8", 4),
        ("light", "f8", 3),
        ("colour", "f8", 3),
    ]
)
_kernel = compiled(fastmath=True, error_model="numpy")
type Vector = tuple[float, float, float]


@_kernel
def _direction(solid: np.void, x: float, y: float) -> Vector:
    m = solid["to_solid"]
    return (
        m[0, 0] * x + m[0, 1] * y + m[0, 2],
        m[1, 0] * x + m[1, 1] * y + m[1, 2],
        m[2, 0] * x + m[2, 1] * y + m[2, 2],
    )


@_kernel
def _slab(start: float, step: float, reach: float) -> tuple[float, float]:
    """The depths at which a ray enters and leaves the space between two opposite faces."""
    inverse = 1 / (step + 1e-12)
    middle, half = -start * inverse, reach * abs(inverse)
    return middle - half, middle + half


@_kernel
def _capsule_depth(start: Vector, step: Vector, radius: float, half: float) -> float:
    """Meet the endless cylinder; beyond its ends, meet the nearer end's sphere instead."""
    a = step[0] ** 2 + step[2] ** 2 + 1e-18
    b = start[0] * step[0] + start[2] * step[2]
    c = start[0] ** 2 + start[2] ** 2 - radius**2
    if b * b < a * c:
        return _MISS
    depth = (-b - math.sqrt(b * b - a * c)) / a
    along = start[1] + depth * step[1]
    if abs(along) <= half:
        return depth
    above = start[1] - math.copysign(half, along)
    a, b, c = a + step[1] ** 2, b + above * step[1], c + above**2
    return _MISS if b * b < a * c else (-b - math.sqrt(b * b - a * c)) / a


@_kernel
def _depth(solid: np.void, x: float, y: float) -> float:
    m, reach = solid["to_solid"], solid["reach"]
    dx, dy, dz = _direction(solid, x, y)
    if solid["shape"] == CAPSULE:
        squash = reach[0] / reach[2]
        start, step = (m[0, 3], m[1, 3], m[2, 3] * squash), (dx, dy, dz * squash)
        return _capsule_depth(start, step, reach[0], reach[1] - reach[0])
    near_x, far_x = _slab(m[0, 3], dx, reach[0])
    near_y, far_y = _slab(m[1, 3], dy, reach[1])
    near_z, far_z = _slab(m[2, 3], dz, reach[2])
    near, far = max(near_x, max(near_y, near_z)), min(far_x, min(far_y, far_z))
    if solid["shape"] == BOX:
        return near if near < far else _MISS
    return far


@_kernel
def meet(rays: NDArray, solids: NDArray, depth: NDArray, met: NDArray) -> None:
    """Fill in the depth and the index of the first solid along each of (N, 2) rays."""
    for first in range(0, len(rays), _RUN):
        last = min(first + _RUN, len(rays))
        left, top, right, bottom = _MISS, _MISS, -_MISS, -_MISS
        for ray in range(first, last):
            left, right = min(left, rays[ray, 0]), max(right, rays[ray, 0])
            top, bottom = min(top, rays[ray, 1]), max(bottom, rays[ray, 1])
            depth[ray] = _MISS
        for index in range(len(solids)):
            solid = solids[index]
            bounds = solid["bounds"]
            if bounds[0] > right or bounds[2] < left or bounds[1] > bottom or bounds[3] < top:
                continue
            for ray in range(first, last):
                found = _depth(solid, rays[ray, 0], rays[ray, 1])
                if 0 < found < depth[ray]:
                    depth[ray], met[ray] = found, index


@_kernel
def _surface(solid: np.void, x: float, y: float, z: float) -> tuple[Vector, float, float]:
    """The normal at a point in the solid's axes, and the texture's coordinates in metres."""
    reach = solid["reach"]
    if solid["shape"] == CAPSULE:
        half = reach[1] - reach[0]
        nx, ny, nz = x, y - min(max(y, -half), half), z * (reach[0] / reach[2]) ** 2
        length = math.sqrt(nx * nx + ny * ny + nz * nz)
        around = abs(math.atan2(x, z) + 1) * reach[0]
        return (nx / length, ny / length, nz / length), around + 2 * solid["colour"][0], y
    outward = 1.0 if solid["shape"] == BOX else -1.0
    if abs(y) > reach[1] - 1e-6:
        return (0.0, outward * math.copysign(1, y), 0.0), x, z
    if abs(x) > reach[0] - 1e-6:
        return (outward * math.copysign(1, x), 0.0, 0.0), z, y
    return (0.0, 0.0, outward * math.copysign(1, z)), x, y + 7


@_kernel
def _texel(atlas: NDArray, texture: int, level: int, u: float, v: float) -> Vector:
    """Bilinear, repeating; u and v are positive, in texels of level 0."""
    size = SIZE >> level
    u, v = u * size / SIZE - 0.5, v * size / SIZE - 0.5
    column, row, top = int(u), int(v), 2 * (SIZE - size)
    du, dv = u - column, v - row
    red = green = blue = 0.0
    for down in range(2):
        for across in range(2):
            weight = (du if across else 1 - du) * (dv if down else 1 - dv)
            i = np.uint64(top + ((row + down) & (size - 1)))
            j = np.uint64((column + across) & (size - 1))
            red += weight * atlas[texture, i, j, 0]
            green += weight * atlas[texture, i, j, 1]
            blue += weight * atlas[texture, i, j, 2]
    return red, green, blue


@_kernel
def _shadow(shadows: NDArray, x: float, z: float) -> float:
    """The share of light left at a point of the floor, under soft discs of x, z, radius."""
    light = 1.0
    for disc in range(len(shadows)):
        gap = shadows[disc, 2] ** 2 - (x - shadows[disc, 0]) ** 2 - (z - shadows[disc, 1]) ** 2
        if gap > 0:
            light *= 1 - 0.4 * (gap / shadows[disc, 2] ** 2) ** 2
    return light


@_kernel
def shade(
    rays: NDArray,
    solids: NDArray,
    depth: NDArray,
    met: NDArray,
    atlas: NDArray,
    metres_per_texel: NDArray,
    shadows: NDArray,
    focal: float,
    colour: NDArray,
) -> None:
    """Fill in the (N, 3) colours where the rays end."""
    for ray in range(len(rays)):
        solid, far = solids[met[ray]], depth[ray]
        m, lamp, texture = solid["to_solid"], solid["light"], solid["texture"]
        dx, dy, dz = _direction(solid, rays[ray, 0], rays[ray, 1])
        x, y, z = m[0, 3] + far * dx, m[1, 3] + far * dy, m[2, 3] + far * dz
        (nx, ny, nz), u, v = _surface(solid, x, y, z)
        light = 0.8 + 0.3 * (nx * lamp[0] + ny * lamp[1] + nz * lamp[2])
        if solid["shape"] == HALL and ny > 0:
            texture = FLOOR
            light *= _shadow(shadows, x, z)
        per_metre = 1 / metres_per_texel[texture]
        u, v = u * per_metre + 64 * SIZE, v * per_metre + 64 * SIZE
        facing = max(abs(nx * dx + ny * dy + nz * dz), 0.05)
        footprint = max(far * per_metre / (focal * math.sqrt(facing)), 1.0)
        level = 0
        while footprint >= 2 and level < LEVELS - 2:
            footprint, level = footprint / 2, level + 1
        blend = min(footprint - 1, 1.0)
        fine, coarse = _texel(atlas, texture, level, u, v), _texel(atlas, texture, level + 1, u, v)
        for channel in range(3):
            value = fine[channel] + blend * (coarse[channel] - fine[channel])
            colour[ray, channel] = min(value * light * solid["colour"][channel], 255.0)
