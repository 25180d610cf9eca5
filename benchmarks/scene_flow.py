"""Scene flow's accuracy, size and speed: python benchmarks/scene_flow.py DATA [--every N].

DATA holds `stereo_actions` and `kitti`. Scores come from the stored file, as a user reads it.
"""

import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import pandas as pd
import typer
from numpy.typing import NDArray

from wildact.core.clip import Source
from wildact.geometry.calibration.opencv_file import read_opencv_rig
from wildact.geometry.rig import Rig
from wildact.geometry.scene_flow.estimate import estimate_scene_flow
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.geometry.scene_flow.store import SceneFlowFile, read_scene_flow, write_scene_flow
from wildact.settings.defaults import defaults
from wildact.settings.stages import SceneFlowSettings, WorkingSettings
from wildact.storage.artifact import Artifact
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.inspection import inspect
from wildact.video.viewport import viewport

MIN_SPEED = 0.5  # m/s
STOCK_FRAMES = 2


def main(
    data: Path,
    every: Annotated[int, typer.Option(help="Use every n-th clip of stereo_actions.")] = 1,
    split: Annotated[str | None, typer.Option(help="Use only `train` or `test`.")] = None,
) -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder) / "scene_flow.parquet"
        # First, so that compilation is over before anything is timed.
        outliers = np.mean(list(kitti(data / "kitti", scratch)), axis=0) * 100
        print("kitti outliers: {:.1f}% (disparities {:.1f}, {:.1f}; flow {:.1f})".format(*outliers))
        stereo_actions(data / "stereo_actions", scratch, every, split)


def stereo_actions(folder: Path, scratch: Path, every: int, split: str | None) -> None:
    clips = pd.read_csv(folder / "clips_calibrated.csv")
    clips = (clips[clips.split == split] if split else clips)[::every]
    truth = pd.read_csv(folder / "velocities.csv").groupby("clip")
    errors, stock, frames, seconds, sizes = [], [], 0, 0.0, []
    for clip in clips.itertuples():
        footage = _footage(Source(str(folder / clip.video), layout=clip.layout))
        start = time.process_time()
        fields = _estimate(
            footage,
            read_opencv_rig(folder / clip.calibration, footage.width, footage.height),
            scratch,
        )
        seconds += time.process_time() - start
        frames += len(fields)
        sizes.append(scratch.stat().st_size / len(fields) / 1000)
        errors.extend(direction_errors(fields, truth.get_group(clip.clip)))
        stock.append(_stock_seconds(footage))
    print(f"stereo_actions: {len(clips)} clips, {frames} frames")
    print(f"direction error: {np.median(errors):.1f} degrees on {len(errors)} points")
    print(f"kB a frame: mean {np.mean(sizes):.1f}, largest {max(sizes):.1f}")
    print(f"CPU ms a frame, with decoding and storing: {1000 * seconds / frames:.1f}")
    print(f"CPU ms for one SGBM and one DIS (medium) call: {1000 * np.mean(stock):.1f}")


def direction_errors(fields: SceneFlowFile, truth: pd.DataFrame) -> Iterator[float]:
    """Degrees, for each fast point. A point that is estimated to be still counts as 90."""
    for frame, points in truth.groupby("frame"):
        field = fields[frame]
        true = points[["u", "v", "w"]].to_numpy()
        _, estimated = field.sample(points.x, points.y)
        speed = np.linalg.norm(true, axis=1)
        lengths = np.maximum(speed * np.linalg.norm(estimated, axis=1), 1e-30)
        cosine = np.clip((true * estimated).sum(axis=1) / lengths, -1, 1)
        yield from np.degrees(np.arccos(cosine))[speed / field.seconds > MIN_SPEED]


def kitti(folder: Path, scratch: Path) -> Iterator[list[float]]:
    """For each clip, the share of outliers: overall, in each disparity, and in the flow."""
    for clip in pd.read_csv(folder / "clips.csv").itertuples():
        footage = _footage(Source(str(folder / clip.video), right=str(folder / clip.right)))
        rig = read_opencv_rig(folder / clip.calibration, footage.width, footage.height)
        field = _estimate(footage, rig, scratch)[0]
        first, second, flow = (
            cv2.imread(str((folder / clip.video).parent / f"{name}.png"), cv2.IMREAD_UNCHANGED)
            for name in ("disparity0", "disparity1", "flow")
        )
        y, x = np.nonzero((first > 0) & (second > 0) & (flow[..., 0] > 0))
        true = first[y, x, None] / 256, second[y, x, None] / 256, flow[y, x, :0:-1] / 64 - 512
        wrong = list(map(_outliers, _kitti_estimates(field, rig, x, y), true, strict=True))
        yield [np.mean(mask) for mask in (np.any(wrong, axis=0), *wrong)]


def _kitti_estimates(field: SceneFlow, rig: Rig, x: NDArray, y: NDArray) -> list[NDArray]:
    position, velocity = field.sample(x, y)
    moved = position + field.seen_velocity(position, velocity)
    flow = (moved @ rig.M1.T)[:, :2] / moved[:, 2:] - np.column_stack([x, y])
    scale = rig.focal_px * np.linalg.norm(rig.T)
    return [scale / position[:, 2:], scale / moved[:, 2:], flow]


def _outliers(estimated: NDArray, true: NDArray) -> NDArray[np.bool_]:
    error = np.linalg.norm(estimated - true, axis=1)
    return (error > 3) & (error > 0.05 * np.linalg.norm(true, axis=1))


def _footage(source: Source) -> Footage:
    return inspect(source, WorkingSettings(**defaults()["working"]))


def _estimate(footage: Footage, rig: Rig, scratch: Path) -> SceneFlowFile:
    fields = estimate_scene_flow(footage, rig, SceneFlowSettings(**defaults()["scene_flow"]))
    write_scene_flow(Artifact(scratch), fields)
    return read_scene_flow(scratch)


def _stock_seconds(footage: Footage) -> float:
    """One 3-way SGBM call (5×5, 64 disparities) and one DIS call, at full size, decoding aside."""
    view = viewport(footage.extent, footage.width * footage.height)
    only = footage.frames[: STOCK_FRAMES + 1].tolist()
    frames = list(read_frames(footage, view, only=only, stereo=True))
    matcher = cv2.StereoSGBM.create(0, 64, 5, 200, 800, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    start = time.process_time()
    for frame, following in pairwise(frames):
        matcher.compute(frame.left, frame.right)
        solver.calc(frame.left, following.left, None)
    return (time.process_time() - start) / STOCK_FRAMES


if __name__ == "__main__":
    typer.run(main)
