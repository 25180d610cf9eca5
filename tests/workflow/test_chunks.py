"""Long clips, which are described in chunks."""

import shutil
from itertools import pairwise

import numpy as np
import pyarrow.parquet as pq
import pytest
from support.videos import WORKING, footage_of, pictures_of, write_video
from support.workflow import (
    make_clips,
    moving_block,
    redone,
    rows_of,
    snakemake,
    stamps,
    write_sheet,
)

import wildact
from wildact.core.clip import Source
from wildact.demo.dataset import write_shot
from wildact.demo.script import Shot
from wildact.video.inspection import conclude, look
from wildact.video.layouts import find_views

pytestmark = pytest.mark.xdist_group("chunks")

RESULTS = "out/experiments/recommended"


def long_take(label, turns=10):
    return [frame for turn in range(turns) for frame in moving_block(label, seed=50 + turn)]


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    rows = make_clips(folder, test=0)
    for label, split in (("across", "train"), ("down", "test")):
        write_video(folder / f"{split}.mp4", long_take(label), options={"g": "20"})
        rows.append({"clip": split, "video": f"{split}.mp4", "label": label, "split": split})
    return write_sheet(folder / "clips.csv", rows)


def run(sheet, cwd, *targets, **settings):
    usual = {"dataset": str(sheet), "run": "recommended", "chunk_seconds": 2}
    snakemake(*targets, cwd=cwd, **usual | settings)


@pytest.fixture(scope="module")
def finished(sheet, tmp_path_factory):
    cwd = tmp_path_factory.mktemp("chunked")
    run(sheet, cwd, cores=2)
    return cwd


def test_a_long_clip_is_trained_on_labelled_and_boxed_throughout(finished):
    assert len(list(finished.glob("out/clips/test/chunks/*/descriptors/tracks.parquet"))) == 4
    [row] = rows_of(finished / RESULTS / "predictions.parquet")
    assert row["predicted"] == "down"
    assert [box["frame"] for box in rows_of(finished / RESULTS / "evidence.parquet")] == [
        *range(120)
    ]


def test_a_lost_chunk_is_redone_alone_and_the_cores_change_nothing(sheet, finished, tmp_path):
    shutil.copytree(finished / "out", tmp_path / "out")
    shutil.rmtree(lost := tmp_path / "out/clips/test/chunks/0002")
    before = stamps(tmp_path / "out")
    run(sheet, tmp_path, cores=1)
    made = redone(tmp_path / "out", before) - {"report.html"}
    assert made and all((tmp_path / "out" / path).is_relative_to(lost) for path in made)
    for path in made:
        assert (tmp_path / "out" / path).read_bytes() == (finished / "out" / path).read_bytes()


def test_joined_chunks_have_the_features_of_the_clip_in_one_piece(sheet, tmp_path):
    found = []
    for seconds in (2, None):
        run(sheet, tmp_path, "out/clips/test/descriptors/tracks.parquet", chunk_seconds=seconds)
        found.append(wildact.read_features(tmp_path / "out/clips/test/descriptors/tracks.parquet"))
    np.testing.assert_allclose(*(np.bincount(each.frame) for each in found), rtol=0.05)
    np.testing.assert_allclose(*(each.vector.mean(axis=0) for each in found), atol=0.5)


def test_joined_scene_flow_has_every_frame_once(tmp_path):
    write_shot(tmp_path / "a.mp4", Shot(width=128, height=96, frames=40, rig="rough"))
    rows = [{"clip": "a", "video": "a.mp4", "layout": "side-by-side"}]
    target = "out/clips/a/scene_flow_uncalibrated.parquet"
    run(write_sheet(tmp_path / "clips.csv", rows), tmp_path, target, chunk_seconds=1)
    assert len(list(tmp_path.glob("out/clips/a/chunks/*"))) == 3
    assert pq.read_table(tmp_path / target)["frame"].to_pylist() == [*range(39)]
    assert [field.frame for field in wildact.read_scene_flow(tmp_path / target)] == [*range(39)]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
@pytest.mark.parametrize("seed", range(2))
def test_stretches_cut_anywhere_give_the_same_frames_as_one_pass(tmp_path, name, seed):
    video = write_video(tmp_path / name, long_take("down"), options={"g": "17"})
    cuts = [0, *np.sort(np.random.default_rng(seed).uniform(0, 9, 4)), None]
    source = Source(str(video))
    views = find_views(source)
    stretches = [Source(str(video), start=a, end=b) for a, b in pairwise(cuts)]
    joined = conclude(source, views, [look(each, views, WORKING) for each in stretches])
    whole = footage_of(video)
    assert np.array_equal(joined.frames, whole.frames)
    np.testing.assert_allclose(joined.times, whole.times, atol=2e-3)
    late = {"only": [70, 119]}
    assert np.array_equal(pictures_of(joined, **late), pictures_of(whole, **late))
