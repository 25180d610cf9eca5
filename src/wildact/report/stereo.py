"""What stereo measured: each clip's calibration, and pictures of depth and 3D motion."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wildact.core.errors import ClipRejected
from wildact.geometry.calibration.result import Calibration
from wildact.geometry.calibration.store import read_calibration
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.geometry.scene_flow.store import read_scene_flow
from wildact.report import charts
from wildact.report.content import Cell, Gallery, Group, Number, Part, Picture, Table
from wildact.report.field_drawing import draw_field
from wildact.report.findings import ClipFiles
from wildact.report.pictures import footage_of, still_picture, webp

_SOURCES = {
    "supplied": "given in the data set",
    "stereo": "measured from the two views",
    "motion": "measured from the camera's movement",
    "prior": "the clip does not show it, so a usual value is taken",
}
_FIELD_CLIPS, _FRAMES_TRIED = 3, 7


@dataclass(frozen=True)
class _Calibrated:
    clip: str
    width: int
    calibration: Calibration


def stereo_section(clips: Sequence[ClipFiles]) -> Group:
    """Pictures are of the first few clips that have scene flow."""
    parts: list[Part] = []
    if pictures := [picture for row in islice(_field_rows(clips), _FIELD_CLIPS) for picture in row]:
        note = (
            "Motion leaves out the camera's own. Arrows show it across the picture; orange comes "
            "towards the camera and blue goes away. Depth is darkened where it is unreliable."
        )
        parts.append(Gallery("Depth and 3D motion", pictures, note, wide=True))
    if calibrated := sorted(_calibrations(clips), key=lambda found: found.clip):
        parts += [*_focal_charts(calibrated), _sources(calibrated)]
        parts.append(Group("Each clip's calibration", [_listing(calibrated)]))
    return Group("Stereo", parts)


def _calibrations(clips: Sequence[ClipFiles]) -> Iterator[_Calibrated]:
    for files in clips:
        if files.calibration:
            with suppress(ClipRejected):
                calibration = read_calibration(files.calibration)
                yield _Calibrated(files.clip.id, footage_of(files).width, calibration)


def _focal_charts(calibrated: Sequence[_Calibrated]) -> Iterator[Part]:
    by_source: dict[str, list[float]] = {}
    for found in calibrated:
        focal = found.calibration.focal_px / found.width
        by_source.setdefault(found.calibration.focal_source, []).append(focal)
    figure = charts.histogram(by_source, "focal length, in picture widths", "clips")
    yield charts.chart("focal_lengths", "Focal lengths of all clips", figure)
    example = max(calibrated, key=lambda found: len(found.calibration.focal_samples_px))
    samples = example.calibration.focal_samples_px
    if len(samples) > 1:
        figure = charts.histogram(
            {example.clip: samples.tolist()}, "focal length, in pixels", "estimates"
        )
        note = "From the two views alone. They scatter when the cameras are parallel."
        yield charts.chart("focal_estimates", "Repeated estimates for one clip", figure, note)


def _sources(calibrated: Sequence[_Calibrated]) -> Table:
    counts = Counter(found.calibration.focal_source for found in calibrated)
    rows: list[list[Cell]] = [
        [source, _SOURCES[source], Number(count)] for source, count in counts.most_common()
    ]
    title = "Where the focal lengths came from"
    return Table("calibration_sources", title, ["Source", "Meaning", "Clips"], rows)


def _listing(calibrated: Sequence[_Calibrated]) -> Table:
    rows: list[list[Cell]] = []
    for found in calibrated:
        lens = found.calibration
        focal = Number(lens.focal_px, lens.focal_low_px, lens.focal_high_px)
        rows.append(
            [
                found.clip,
                lens.focal_source,
                focal,
                Number(lens.k1, digits=3),
                Number(lens.shift_px, digits=1),
            ]
        )
    header = [
        "Clip",
        "Source",
        "Focal length\npixels",
        "Distortion\nk1",
        "Right view's shift\npixels",
    ]
    return Table("calibrations", "", header, rows, "Ranges here are 90% intervals.")


def _field_rows(clips: Sequence[ClipFiles]) -> Iterator[list[Picture]]:
    for files in clips:
        if files.scene_flow:
            with suppress(ClipRejected):
                yield _field_pictures(files, files.scene_flow)


def _field_pictures(files: ClipFiles, path: Path) -> list[Picture]:
    field = _liveliest(path)
    picture, view = still_picture(footage_of(files), field.frame)
    depth, motion = draw_field(field, picture, view)
    name, detail = files.clip.id, f"{files.clip.id}, frame {field.frame}"
    return [
        Picture(f"view {name}", webp([picture]), "Left view", detail),
        Picture(f"depth {name}", webp([depth]), "Depth", "yellow is near, purple is far"),
        Picture(f"motion {name}", webp([motion]), "3D motion", "to the next frame"),
    ]


def _liveliest(path: Path) -> SceneFlow:
    fields = read_scene_flow(path)
    tried = fields.frames[:: len(fields) // _FRAMES_TRIED + 1]
    return max(
        (fields[frame] for frame in tried), key=lambda field: (field.moving & field.trusted).sum()
    )
