"""Whole runs through Snakemake, each starting from a copy of one finished run."""

import re
import shutil
import sys

import pytest
from support.videos import write_video
from support.workflow import (
    ROOT,
    call,
    carried_out,
    make_clips,
    moving_block,
    redone,
    rows_of,
    snakemake,
    stamps,
    write_config,
    write_sheet,
)

from wildact.storage.artifact import stored_key
from wildact.workflow.folder import claim

pytestmark = pytest.mark.xdist_group("runs")

EXPERIMENT = "experiments/hog3d_sclsvm"
SCORES = {"predictions", "evidence", "metrics", "suspect_labels"}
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


def test_a_cluster_node_carries_out_its_orders_without_planning(again, tmp_path):
    """As an executor calls Snakemake there. The orders are those that the first run left."""
    [receipt] = (tmp_path / "out/.wildact/jobs/encode_clip").glob("*.done")
    shutil.rmtree(tmp_path / "out/.wildact/timings")
    job = ["--target-jobs", f"encode_clip:batch={receipt.stem}", "--allowed-rules", "encode_clip"]
    written = again(*job, "--force", "--mode", "remote")
    assert len(written) == 16 and all("/encodings/" in path for path in written)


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


@pytest.fixture
def root(tmp_path):
    """A checkout that a test may edit."""
    root = tmp_path / "checkout"
    for name in ("src", "rules", "workflow_scripts", "profiles", "envs"):
        shutil.copytree(ROOT / name, root / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, root)
    return root


def test_a_feature_can_read_another_stages_output(again, root, tmp_path):
    with (root / "src/wildact/model/kinds.py").open("a") as kinds:
        kinds.write('FEATURES["size"] = Kind("wildact.features.size", (), 1, reads=("tubes",))\n')
    (root / "src/wildact/features/size.py").write_text(
        "from wildact.core.features import LocalFeatures\n"
        "from wildact.settings.stages import WorkingSettings\n"
        "from wildact.storage.regions import read_regions\n"
        "def describe(footage, working: WorkingSettings, tubes):\n"
        "    boxes = read_regions(tubes).at(footage.frames)[0]\n"
        "    yield LocalFeatures(footage.frames, boxes[:, 0], boxes[:, 1], boxes[:, 2:])\n"
    )
    made = again("out/clips/down1/descriptors/size.parquet", root=root)
    assert made == {"clips/down1/tubes.parquet", "clips/down1/descriptors/size.parquet"}
    assert len(rows_of(tmp_path / "out/clips/down1/descriptors/size.parquet")) == 12


def test_changed_code_reruns_its_own_stage_alone(again, root):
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


def test_a_set_that_cannot_be_scored_still_trains(again, data, tmp_path):
    folder, rows = data
    by_class = [{**row, "split": "", "group": row["label"]} for row in rows]
    write_sheet(folder / "by class.csv", by_class)
    again(sheet="by class.csv")
    assert rows_of(tmp_path / "out" / EXPERIMENT / "predictions.parquet") == []
    assert stored_key(tmp_path / "out" / EXPERIMENT / "model.wildact")
    assert "no score" in (tmp_path / "out/report.html").read_text()


# Snakemake's own options, by a stage's name.


def everything_under(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_forced_stage_is_redone_with_all_that_follows_even_if_that_comes_later(again):
    described = again("-R", "describe_video", "--until", "describe_video")
    assert len(described) == 8 and all(path.endswith("/hog3d.parquet") for path in described)
    rest = again()
    assert {f"{EXPERIMENT}/model.wildact", "codebooks/hog3d.hog3d_words.parquet", *ENDING} <= rest
    assert not rest & described and not any(path.endswith("footage.parquet") for path in rest)
    assert again() == set()


def test_until_a_stage_leaves_its_files_and_no_later_ones(data, tmp_path):
    settings = {"dataset": str(data[0] / "clips.csv"), "run": "hof"}
    snakemake("--until", "describe_video", cwd=tmp_path, **settings)
    names = ("footage", "descriptors/hof")
    expected = {f"clips/{row['clip']}/{name}.parquet" for row in data[1] for name in names}
    assert set(stamps(tmp_path / "out")) == expected


def test_a_dry_run_writes_nothing_and_takes_resources_by_the_stages_name(data, tmp_path):
    options = ("-n", "--set-resources", "describe_video:mem_mb=4321")
    output = snakemake(*options, cwd=tmp_path, dataset=str(data[0] / "clips.csv"), run="hof").output
    [job] = [job for job in output.split("\nrule ") if job.startswith("describe_video:")]
    assert "mem_mb=4321" in job and output.count(" mem_mb=4321") == 1
    assert not (tmp_path / "out").exists()


def test_the_views_know_every_file_and_work_while_a_run_holds_the_folder(again, tmp_path):
    claim(tmp_path / "out")
    before = everything_under(tmp_path / "out")
    again("--summary", hog3d={"scales": 2})
    plans = {
        row[0]: row[-1] for row in (line.split("\t") for line in again.last.stdout.splitlines())
    }
    assert {f"out/{path}" for path in stamps(tmp_path / "out")} <= plans.keys()
    assert plans["out/clips/down1/descriptors/hog3d.parquet"] == "update pending"
    assert plans["out/clips/down1/regions.parquet"] == "no update"
    again("--dag")
    assert len(re.findall('label = "describe_video', again.last.stdout)) == 8
    assert 'style="rounded"' not in again.last.stdout
    again("-n", seed=3)
    assert everything_under(tmp_path / "out") == before


def test_all_output_can_be_deleted(again, tmp_path):
    again("--delete-all-output")
    assert stamps(tmp_path / "out") == {}


def test_a_codebook_or_a_rule_can_be_the_target(again, tmp_path):
    made = again("out/codebooks/hog3d.fisher.parquet")
    assert made == {"codebooks/hog3d.fisher.parquet"}
    (tmp_path / "out/rejected.parquet").unlink()
    assert again("list_rejected") == {"rejected.parquet"}


@pytest.mark.parametrize(
    "use",
    [
        'include: "{snakefile}"',
        'module wildact:\n    snakefile: "{snakefile}"\n    config: config\n'
        "use rule * from wildact as wildact_*",
    ],
)
def test_a_users_own_rule_shares_the_work_and_is_redone_only_when_it_should(data, tmp_path, use):
    (tmp_path / "Snakefile").write_text(
        use.format(snakefile=ROOT / "Snakefile") + "\n"
        "rule mine:\n"
        '    input: expand("out/clips/down{n}/descriptors/hof.parquet", n=range(3))\n'
        '    output: "out/mine.txt"\n'
        '    shell: "cat {input} | wc -c > {output}; echo ran >> diary"\n'
    )

    def run(**settings):
        dataset = str(data[0] / "clips.csv")
        write_config(tmp_path / "c.yaml", dataset=dataset, results="out", run="hof", **settings)
        targets = ["out/mine.txt", "out/rejected.parquet"]
        options = ["--cores", 1, "--configfile", "c.yaml"]
        call(sys.executable, "-m", "snakemake", *targets, *options, cwd=tmp_path)
        return (tmp_path / "diary").read_text().count("ran")

    assert (run(), run()) == (1, 1)
    assert set(carried_out(tmp_path / "out").values()) == {1}
    assert len(list(tmp_path.glob("out/logs/several_stages/batch.*"))) == 1
    assert run(motion3d={"size": 0.3}) == 2
