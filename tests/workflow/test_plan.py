"""What each change makes out of date. These compare keys, and run no job."""

import os
import shutil

import pytest
from support.workflow import make_clips, plan_of, write_sheet

from wildact.core.errors import WildactError
from wildact.workflow import fingerprint
from wildact.workflow.schedule import Schedule

LEARNING = {"fit_codebook", "encode_clip", "train_classifier", "pack_model"}
RESULTS = {"predict_labels", "score_predictions", "list_rejected", "build_report"}


@pytest.fixture
def rows(tmp_path):
    return make_clips(tmp_path)


@pytest.fixture
def plan(tmp_path):
    def make(rows, **settings):
        return plan_of(write_sheet(tmp_path / "clips.csv", rows), tmp_path / "out", **settings)

    return make


def keys(plan):
    return {task.outputs[0]: task.key for task in plan.everything()}


def changed(plan, before):
    return [task for task in plan.everything() if before.get(task.outputs[0]) != task.key]


def rules(tasks):
    return {task.rule for task in tasks}


def without(column, rows):
    return [{name: value for name, value in row.items() if name != column} for row in rows]


def as_stereo(rows):
    return [row | {"layout": "side-by-side"} for row in rows]


@pytest.mark.parametrize("prepare", [list, as_stereo, lambda rows: without("split", rows)])
def test_a_new_unlabelled_clip_retrains_nothing(plan, rows, tmp_path, prepare):
    before = keys(plan(prepare(rows)))
    [new] = make_clips(tmp_path, ["up"], train=0)
    tasks = changed(plan([{"clip": "new", "video": new["video"]}, *prepare(rows)]), before)
    assert rules(task for task in tasks if "clips/new/" not in task.outputs[0]) == RESULTS


def test_the_order_of_the_rows_changes_no_model(plan, rows):
    rows = without("split", rows)
    before = keys(plan(rows))
    assert rules(changed(plan(rows[::-1]), before)) <= {"build_report"}


def test_a_new_label_keeps_the_codebooks(plan, rows):
    before = keys(plan(rows))
    rows[0]["label"] = "down"
    assert rules(changed(plan(rows), before)) & LEARNING == {"train_classifier", "pack_model"}


def test_a_setting_reaches_only_what_depends_on_it(plan, rows):
    before = keys(plan(rows))
    tasks = changed(plan(rows, hog3d={"scales": 2}), before)
    outputs = {task.outputs[0] for task in tasks} - {"rejected.parquet", "report.html"}
    assert all("hog3d" in output for output in outputs)
    assert rules(tasks) == {"describe_video", *LEARNING, *RESULTS}


def test_a_descriptor_setting_keeps_the_scene_flow(plan, rows):
    before = keys(plan(as_stereo(rows)))
    tasks = changed(plan(as_stereo(rows), motion3d={"angles": "equal_area"}), before)
    assert rules(tasks) - LEARNING - RESULTS == {"describe_motion", "describe_video"}


def test_a_test_video_replaced_by_an_older_one_is_redone_alone(plan, rows, tmp_path):
    before = keys(plan(rows))
    [other] = make_clips(tmp_path, ["up"], train=0)
    shutil.copy(tmp_path / other["video"], tmp_path / "across3.mp4")
    os.utime(tmp_path / "across3.mp4", (1e9, 1e9))
    tasks = changed(plan(rows), before)
    assert "inspect_clip" in rules(tasks)
    assert rules(task for task in tasks if "clips/across3/" not in task.outputs[0]) == RESULTS


def test_no_fold_learns_from_a_group_that_it_scores(plan, rows):
    rows = [row | {"group": row["clip"][-1]} for row in without("split", rows)]
    made = plan(rows, run="hog3d_sclsvm")
    folds = made.study.protocol.folds
    assert sorted(c.id for fold in folds.values() for c in fold.held_out) == sorted(
        row["clip"] for row in rows
    )
    learners = [t for t in made.everything() if t.rule in ("fit_codebook", "train_classifier")]
    assert len(learners) == 2 * len(folds) == 10
    for task in learners:
        fold = folds[task.outputs[0].removesuffix(".parquet").replace(".", "/").split("/")[-1]]
        [seen] = task.inputs.values()
        assert {clip[-1] for clip in seen}.isdisjoint(clip.group for clip in fold.held_out)


def test_mono_clips_run_what_needs_no_stereo(plan, rows):
    study = plan(rows).study
    names = {recipe.name for recipe in study.recipes}
    assert names == {"recommended", "hof", "hog3d_svm", "hog3d_lsvm", "hog3d_sclsvm"}
    with pytest.raises(
        WildactError, match="'motion3d_pca' needs stereo clips, but 8 of 8 are mono"
    ):
        study.recipe("motion3d_pca")


def test_mixed_clips_use_the_left_view_and_say_so(plan, rows):
    study = plan(as_stereo(rows[:3]) + rows[3:]).study
    assert not any(recipe.stereo for recipe in study.recipes)
    assert "3 labelled clips are stereo and 5 are mono" in study.notes[-1]


@pytest.mark.parametrize(
    ("prepare", "note"),
    [
        (lambda rows: [row for row in rows if row["split"] == "train"], "No test clip"),
        (
            lambda rows: [row | {"group": row["label"]} for row in without("split", rows)],
            "few groups",
        ),
    ],
)
def test_a_set_that_cannot_be_scored_still_trains(plan, rows, prepare, note):
    study = plan(prepare(rows)).study
    assert list(study.protocol.folds) == ["final"]
    assert note in study.notes[-1]


def test_the_pretrained_experiment_names_its_extra(plan, rows, monkeypatch):
    monkeypatch.setattr("wildact.networks.extra.find_spec", lambda name: None)
    with pytest.raises(WildactError, match=r"pip install .wildact\[pretrained\]"):
        plan(rows, run="pretrained").everything()


def test_a_thousand_clips_make_tens_of_cluster_jobs(plan, rows, tmp_path):
    many = [
        {
            "clip": f"c{n}",
            "video": rows[n % 8]["video"],
            "label": rows[n % 8]["label"],
            "start": n / 1e4,
        }
        for n in range(1000)
    ]
    made = plan(many, run="recommended")
    schedule = Schedule(tmp_path / "out", 180, 100, lambda _: False, lambda _: False)
    schedule.add(made.everything())
    assert 10 <= len(schedule.jobs) < 100


def test_a_stage_is_fingerprinted_by_what_it_imports():
    files = {
        file.stem for file in fingerprint.files_of("describe_video", ("wildact.features.hog3d",))
    }
    assert {"describe_video", "hog3d", "frames", "artifact"} <= files
    assert not files & {"calibrate", "nrbm", "tubes", "build", "plan"}


def test_a_folder_with_the_users_own_files_is_not_taken_for_results(plan, rows, tmp_path):
    (tmp_path / "out/report").mkdir(parents=True)
    with pytest.raises(WildactError, match="report exists, and is not a result"):
        plan(rows)
