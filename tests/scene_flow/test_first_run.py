"""An installation's first run compiles its loops, and later ones load them."""

import os
import sys

from support.workflow import call

REFINE = """
import hashlib, numpy as np
from wildact.geometry.scene_flow.subpixel import _refine
rng = np.random.default_rng(0)
# Its period makes several disparities tie, so that rounding decides.
left = np.tile(rng.uniform(0, 255, (64, 4)), 24).astype("f4")
right = left + np.arange(96, dtype="f4") // 16 * np.float32(7.3)
flow = rng.normal(size=(64, 96, 2)).astype("f4")
disparity, precision = rng.choice([0, 4, 8, 12], left.shape).astype("f4"), np.zeros_like(left)
_refine(left, right, flow, *np.nonzero(left), 1, disparity, precision)
assert precision.any()
print(hashlib.sha256(disparity.tobytes() + precision.tobytes()).hexdigest())
"""


def test_it_gives_the_same_bytes_as_later_ones(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, later = (call(sys.executable, "-c", REFINE, cwd=tmp_path, env=env) for _ in range(2))
    assert any(tmp_path.rglob("*.nbi"))
    assert first.stdout == later.stdout
