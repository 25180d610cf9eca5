"""Whole runs through Snakemake, each starting from a copy of one finished run."""

import shutil

import pytest
from support.videos import write_video
from support.workflow import (
    ROOT,
    make_clips,
    moving_block,
    redone,
    rows_of,
    snakemake,
    stamps,
    write_sheet,
)

pytestmark = pytest.mark.xdist_group("runs")

EXPERIMENT = "experiments/hog3d_sclsvm"
SCORES = {"predictions", "evidence", "metrics"}
ENDING = {"rejected.parquet", "report.html", "stages.parquet"} | {
    f"{EXPERIMENT}/{name}.parquet" for name in SCORES
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "my {clips} $(true)"
    rows = make_clips(folder)
    write_sheet(folder / "clips.csv", rows)
    return folder, rows


@pytest.fixture(scope="module")
def finished(data, tmp_path_factory):
    cwd = tmp_path_factory.mktemp("first run")
    snakemake(cwd=cwd, cores=2, dataset=str(data[0] / "clips.csv"), run="hog3d_sclsvm")
    return cwd / "out"


@pytest.fixture
def again(data, finished, tmp_path):
    """Runs in another working folder, and returns the results that were written anew."""
    shutil.copytree(finished, tmp_path / "out")

    def run(*targets, sheet="clips.csv", **settings):
        before = stamps(tmp_path / "out")
        dataset = str(data[0] / sheet)
        run.last = snakemake(
            *targets, cwd=tmp_path, dataset=dataset, **{"run": "hog3d_sclsvm"} | settings
        )
        return redone(tmp_path / "out", before)

    return run


def test_it_labels_the_test_clips_and_gives_evidence(finished):
    predictions = rows_of(finished / EXPERIMENT / "predictions.parquet")
    assert [(row["clip"], row["predicted"]) for row in predictions] == [
        ("across3", "across"),
        ("down3", "down"),
    ]
    assert predictions[0]["score_across"] > predictions[0]["score_down"]
    boxes = rows_of(finished / EXPERIMENT / "evidence.parquet")
    assert len({(box["clip"], box["frame"]) for box in boxes}) == len(boxes) > 12
    assert all(0 <= box["x"] < box["x"] + box["width"] <= 128.001 for box in boxes)


def test_nothing_is_written_among_the_data(data, finished):
    assert {path.suffix for path in data[0].iterdir()} <= {".mp4", ".csv"}


def test_a_second_run_does_nothing(again):
    assert again() == set()
    assert "Nothing to be done" in again.last.output


def test_one_clips_target_runs_only_that_clips_rules(data, tmp_path):
    unlabelled = [{"clip": row["clip"], "video": row["video"]} for row in data[1]]
    sheet = write_sheet(data[0] / "unlabelled.csv", unlabelled)
    snakemake("out/clips/down1/descriptors/hof.parquet", cwd=tmp_path, dataset=str(sheet))
    made = {"clips/down1/footage.parquet", "clips/down1/descriptors/hof.parquet"}
    assert set(stamps(tmp_path / "out")) == made


def test_a_new_clip_is_labelled_and_a_bad_one_comes_back_when_repaired(again, data, tmp_path):
    folder, rows = data
    (folder / "new.mp4").write_text("not a video")
    write_sheet(folder / "more.csv", [*rows, {"clip": "new", "video": "new.mp4"}])
    assert {path for path in again(sheet="more.csv") if "/new/" not in path} == ENDING
    assert [row["clip"] for row in rows_of(tmp_path / "out/rejected.parquet")] == ["new"]

    write_video(folder / "new.mp4", moving_block("down", seed=40))
    assert {path for path in again(sheet="more.csv") if "/new/" not in path} == ENDING
    assert rows_of(tmp_path / "out/rejected.parquet") == []
    new = rows_of(tmp_path / "out" / EXPERIMENT / "predictions.parquet")[-1]
    assert (new["clip"], new["label"], new["predicted"]) == ("new", None, "down")


def test_a_changed_setting_reruns_what_depends_on_it(again):
    made = again(f"out/{EXPERIMENT}/model.wildact", classifiers={"sclsvm": {"c1": 10}})
    assert made == {f"{EXPERIMENT}/classifiers/label.final.parquet", f"{EXPERIMENT}/model.wildact"}


def test_changed_code_reruns_its_own_stage_alone(again, tmp_path):
    root = tmp_path / "checkout"
    for name in ("src", "rules", "workflow_scripts", "profiles", "envs"):
        shutil.copytree(ROOT / name, root / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, root)
    with (root / "src/wildact/regions/objectness/windows.py").open("a") as module:
        module.write("EDITED = True\n")
    targets = ["out/clips/down1/regions.parquet", "out/clips/down1/descriptors/hog3d.parquet"]
    assert again(*targets, root=root) == {"clips/down1/regions.parquet"}


def test_results_of_other_settings_do_not_stay_in_place(again, tmp_path):
    again(run="hog3d_svm", seed=1)
    assert not (tmp_path / "out" / EXPERIMENT).exists()
    assert (tmp_path / "out/outdated/hog3d_sclsvm/model.wildact").exists()


def test_one_core_gives_what_two_do(data, finished, tmp_path):
    path = f"{EXPERIMENT}/predictions.parquet"
    snakemake(f"out/{path}", cwd=tmp_path, dataset=str(data[0] / "clips.csv"))
    assert rows_of(tmp_path / "out" / path) == rows_of(finished / path)


def test_a_stereo_experiment_on_mono_clips_gets_one_line(again):
    assert again("out/experiments/motion3d_pca/metrics.parquet", check=False) == set()
    assert again.last.returncode != 0
    assert (
        again.last.output.strip().splitlines()[-1].startswith("error: 'motion3d_pca' needs stereo")
    )
    assert "Traceback" not in again.last.output


@pytest.mark.parametrize(
    ("missing", "cause"),
    [
        (("down0", "down1", "down2"), "the class 'down' has no training clip left. down0: "),
        (("down0", "down1", "across0", "across1"), "4 of 6 training clips were rejected"),
    ],
)
def test_too_many_rejections_fail_with_the_cause(again, data, missing, cause):
    folder, rows = data
    rows = [r | {"video": f"gone-{r['video']}"} if r["clip"] in missing else r for r in rows]
    write_sheet(folder / "gone.csv", rows)
    again(f"out/{EXPERIMENT}/model.wildact", sheet="gone.csv", check=False)
    assert again.last.returncode != 0
    assert cause in again.last.output
