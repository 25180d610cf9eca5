"""What each change makes out of date. These compare keys, and run no job."""

import os
import shutil
from graphlib import TopologicalSorter

import pytest
from support.workflow import ROOT, Planned, make_clips, write_sheet

from wildact.core.errors import WildactError
from wildact.model.spans import Span, training_spans, with_folds
from wildact.workflow.batches import Batches
from wildact.workflow.fingerprint import files_of
from wildact.workflow.folder import claim

LEARNING = {"fit_codebook", "encode_clip", "train_classifier", "pack_model"}
RESULTS = {"predict_labels", "score_predictions", "list_rejected", "build_report"}


@pytest.fixture
def rows(tmp_path):
    return make_clips(tmp_path)


@pytest.fixture
def plan(tmp_path):
    def make(rows, **settings):
        return Planned(write_sheet(tmp_path / "clips.csv", rows), tmp_path / "out", **settings)

    return make


def keys(plan):
    return {path: task.key for path, task in plan.tasks.items()}


def changed(plan, before):
    return {path: task for path, task in plan.tasks.items() if before.get(path) != task.key}


def rules(tasks, outside="no folder"):
    return {task.stage.name for path, task in tasks.items() if not path.startswith(outside)}


def without(column, rows):
    return [{name: value for name, value in row.items() if name != column} for row in rows]


def as_stereo(rows):
    return [row | {"layout": "side-by-side"} for row in rows]


@pytest.mark.parametrize("prepare", [list, as_stereo, lambda rows: without("split", rows)])
def test_a_new_unlabelled_clip_retrains_nothing(plan, rows, tmp_path, prepare):
    before = keys(plan(prepare(rows)))
    [new] = make_clips(tmp_path, ["up"], train=0)
    tasks = changed(plan([{"clip": "new", "video": new["video"]}, *prepare(rows)]), before)
    assert rules(tasks, outside="clips/new/") == {"find_evidence", *RESULTS}


def test_the_order_of_the_rows_changes_no_model(plan, rows):
    rows = without("split", rows)
    before = keys(plan(rows))
    assert rules(changed(plan(rows[::-1]), before)) <= {"build_report"}


@pytest.mark.parametrize("prepare", [list, as_stereo, lambda rows: without("split", rows)])
@pytest.mark.parametrize("row", [0, 3])
def test_a_corrected_label_redoes_nothing_under_clips(plan, rows, prepare, row):
    before = keys(plan(prepare(rows)))
    rows[row]["label"] = "down"
    redone = rules(changed(plan(prepare(rows)), before))
    assert "list_spans" in redone
    assert redone <= {"list_spans", "train_classifier", "pack_model", "find_evidence", *RESULTS}


def test_codebooks_learn_from_no_test_or_unlabelled_clip(plan, rows):
    del rows[0]["label"]
    task = plan(rows).tasks["codebooks/tracks.fisher.parquet"]
    assert {need.wildcards.clip for need in task.needs} == {
        row["clip"] for row in rows[1:] if row["split"] == "train"
    }


def test_moving_the_data_or_changing_its_permissions_redoes_no_clip(plan, rows, tmp_path):
    before = keys(plan(rows))
    (tmp_path / "moved").mkdir()
    for row in rows:
        (tmp_path / row["video"]).rename(tmp_path / "moved" / row["video"]).chmod(0o400)
    moved = [row | {"video": f"moved/{row['video']}"} for row in rows]
    assert not [path for path in changed(plan(moved), before) if path.startswith("clips/")]


def test_a_setting_reaches_only_what_depends_on_it(plan, rows):
    before = keys(plan(rows))
    tasks = changed(plan(rows, hog3d={"scales": 2}), before)
    outputs = tasks.keys() - {"rejected.parquet", "stages.parquet"}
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
    assert {path.split("/")[1] for path in tasks if path.startswith("clips/")} == {"across3"}


def test_no_fold_learns_from_a_group_that_it_scores():
    spans = [Span(str(n), "ab"[n % 2], str(n // 2), "train", 0, 9) for n in range(8)]
    spans = with_folds(spans, 5, seed=0, notes=[])
    assert {span.fold for span in spans} == {0, 1, 2, 3}
    for fold in range(4):
        seen = {span.group for span in training_spans(spans, str(fold))}
        assert seen == {span.group for span in spans if span.fold != fold} and len(seen) == 3
    assert training_spans(spans, "final") == spans and training_spans(spans, "4") == []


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
    assert "3 labelled clips are stereo and 5 are mono" in study.notes(study.clips)[-1]


def test_the_pretrained_experiment_names_its_extra(plan, rows, monkeypatch):
    monkeypatch.setattr("wildact.core.extras.find_spec", lambda name: None)
    with pytest.raises(WildactError, match=r"pip install .wildact\[pretrained\]"):
        plan(rows, run="pretrained").tasks  # noqa: B018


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
    batches = Batches(made.plan, tmp_path / "out", cores=None, token=None)
    batches.add(made.tasks.values())
    assert 10 <= len(batches.by_name) < 100


@pytest.mark.parametrize("chunk_seconds", [None, 1])
def test_one_job_takes_a_chunk_through_its_stages_and_no_batches_wait_for_each_other(
    plan, rows, tmp_path, chunk_seconds
):
    rows = [row | {"fps": 4} for row in rows]
    many = [
        row | {"clip": f"{row['clip']}-{n}", "start": n / 1e4} for row in rows for n in range(9)
    ]
    made = plan(without("split", many), chunk_seconds=chunk_seconds)
    tasks = made.tasks
    batches = Batches(made.plan, tmp_path / "out", cores=2, token=None, fuse=True)
    batches.add(tasks.values())
    place = "clips/down0-3" + ("/chunks/0001" if chunk_seconds else "")
    names = "descriptors/tracks", "tubes", "thumbnails", "descriptors/subject_close_up"
    assert len({batches.of_task[tasks[f"{place}/{name}.parquet"]].name for name in names}) == 1
    waits = {b.name: [other.name for other in batches.before(b)] for b in batches.by_name.values()}
    done = set()
    for name in TopologicalSorter(waits).static_order():
        for task in batches.by_name[name].tasks:
            assert done.issuperset(task.needs)
            done.add(task)
    assert done == set(tasks.values())


def test_a_stage_is_fingerprinted_by_what_it_imports_and_its_templates():
    def names(file):
        return {found.name for found in files_of(ROOT / file)}

    described = names("workflow_scripts/describe_video.py") | names("src/wildact/features/hog3d.py")
    assert {"describe_video.py", "hog3d.py", "frames.py", "artifact.py"} <= described
    assert not described & {"calibrate.py", "nrbm.py", "build.py", "plan.py", "report.css"}
    assert {"report.html", "report.css"} <= names("workflow_scripts/build_report.py")


@pytest.mark.parametrize("name", ["report", "model.wildact", "rejected.parquet"])
def test_a_folder_with_the_users_own_files_is_not_taken_for_results(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(WildactError, match=f"{name} exists, and is not a result"):
        claim(tmp_path)


def test_without_poselib_only_stereo_is_refused(plan, rows, monkeypatch):
    monkeypatch.setattr("wildact.core.extras.find_spec", lambda name: None)
    assert "stages.parquet" in plan(rows).tasks
    with pytest.raises(WildactError, match="Stereo needs PoseLib"):
        plan(as_stereo(rows)).study.recipe("recommended")
    users = {
        ROOT / "workflow_scripts/calibrate.py",
        ROOT / "workflow_scripts/estimate_scene_flow.py",
    }
    for script in set(ROOT.glob("workflow_scripts/*.py")) - users:
        assert not any("import poselib" in file.read_text() for file in files_of(script)), script


def test_own_features_may_be_named_after_the_video(plan, rows, tmp_path):
    rows[0]["clip"] = "{stem}"
    own = {"features": ["mine"], "encoding": "mean", "classifier": "linear_svm"}
    settings = {"own_features": {"mine": f"{tmp_path}/{{stem}}-{{clip}}.parquet"}, "run": ["own"]}
    tasks = plan(rows, experiments={"own": own}, **settings).tasks.values()
    files = {task.params["file"].value for task in tasks if task.stage.name == "import_features"}
    assert {f"{tmp_path}/across0-{{stem}}.parquet", f"{tmp_path}/down1-down1.parquet"} < files
