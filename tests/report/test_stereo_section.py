import io
from dataclasses import replace

import numpy as np
from PIL import Image
from support.runs import clip_files

from wildact.demo.dataset import write_shot
from wildact.demo.film import Film
from wildact.demo.script import LAYOUT, Shot
from wildact.geometry.calibration.result import Calibration
from wildact.geometry.calibration.store import write_calibration
from wildact.geometry.rig import Rig
from wildact.geometry.scene_flow.estimate import estimate_scene_flow
from wildact.geometry.scene_flow.store import write_scene_flow
from wildact.report.pictures import footage_of
from wildact.report.stereo import stereo_section
from wildact.settings.defaults import defaults
from wildact.settings.stages import SceneFlowSettings
from wildact.storage.artifact import Artifact


def test_an_actor_who_walks_towards_the_camera_is_drawn_near_and_orange(tmp_path):
    shot = Shot(action="walk", azimuth=0, frames=6)
    write_shot(tmp_path / "walk.mp4", shot)
    film, files = Film(shot), clip_files(tmp_path, tmp_path / "walk.mp4", layout=LAYOUT)
    rig = Rig(**film.calibration())
    files = replace(files, calibration=tmp_path / "rig", scene_flow=tmp_path / "flow")
    samples = np.array([250.0, 290, 400])
    write_calibration(Artifact(files.calibration), Calibration(rig, 250, 330, "motion", samples))
    settings = SceneFlowSettings(**defaults()["scene_flow"])
    write_scene_flow(
        Artifact(files.scene_flow), estimate_scene_flow(footage_of(files), rig, settings)
    )

    gallery, focals, estimates, sources, _ = stereo_section([files]).parts

    actor = film.truth(2).actor
    depth, motion = (
        np.array(Image.open(io.BytesIO(picture.webp)).resize(actor.shape[::-1]), float)
        for picture in gallery.pictures[1:]
    )
    assert np.median(depth[actor][:, 1]) > np.median(depth[:30, :, 1]) + 30
    assert np.median(motion[actor][:, 0] - motion[actor][:, 2]) > 20
    assert np.median(np.ptp(motion[~actor], axis=1)) < 10
    assert (focals.name, estimates.name) == ("focal_lengths", "focal_estimates")
    assert [(row[0], row[2].value) for row in sources.rows] == [("motion", 1)]
