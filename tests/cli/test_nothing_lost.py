"""What the commands overwrite, skip and remember."""

import os
import shutil

import pytest
from support.videos import write_video
from support.workflow import (
    carried_out,
    make_clips,
    moving_block,
    rows_of,
    wildact,
    write_config,
    write_sheet,
)

from wildact.cli import machine
from wildact.dataset.reading import read_dataset

pytestmark = pytest.mark.xdist_group("nothing lost")

QUICK = {"quick": {"features": ["tracks"], "encoding": "placed_steps", "classifier": "linear_svm"}}
PREDICTIONS = "run/experiments/quick/predictions.parquet"


def train(cwd, dataset="clips.csv", **options):
    return wildact(
        "train", dataset, "--out", "run", "--configfile", "quick.yaml", cwd=cwd, **options
    )


def predict(cwd, *arguments, **options):
    return wildact("predict", "run/model.wildact", *arguments, cwd=cwd, **options)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "/." not in str(path))
    return {path: path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    rows = [row | {"video": f"videos/{row['video']}"} for row in make_clips(folder / "videos")]
    write_sheet(folder / "clips.csv", rows)
    write_config(folder / "quick.yaml", run=["quick"], experiments=QUICK, folds=3)
    # A site's profile and a home that cannot be written must not matter.
    (folder / "site").mkdir()
    (folder / "site/config.yaml").write_text("executor: no-such-executor\n")
    site = {"SNAKEMAKE_PROFILE": str(folder / "site"), "HOME": "/dev/null", "XDG_CACHE_HOME": ""}
    train(folder, env=os.environ | site)
    return folder, rows


@pytest.fixture
def home(rows, tmp_path):
    home = shutil.copytree(rows[0], tmp_path / "lab")
    # So that the run knows the videos at their new place.
    train(home)
    return home


def test_an_unplugged_drive_costs_nothing(home):
    before, done = contents(home / "run"), carried_out(home / "run")
    (home / "videos").rename(home / "away")
    failed = train(home, check=False)
    assert failed.returncode == 1 and "8 of 8 videos cannot be reached" in failed.stderr
    (home / "away").rename(home / "videos")
    (home / "videos/down0.mp4").unlink()
    assert "made from them earlier is used: down0" in train(home).stdout
    assert set(carried_out(home / "run") - done) == {"stages.parquet"}
    assert (home / "run/model.wildact").read_bytes() == before[home / "run/model.wildact"]


def test_predict_replaces_only_its_own_unchanged_tables(home):
    predict(home, "videos/down3.mp4", "--draw")
    before = contents(home / "labelled") | contents(home / "run")
    refusals = {
        ("labelled/predictions.csv",): "is the input",
        ("videos/down3.mp4", "--out", "run"): "was not written by this command",
        ("typo.mp4",): "stay as they were",
    }
    for arguments, cause in refusals.items():
        done = predict(home, *arguments, check=False)
        assert done.returncode == 1 and cause in done.stderr
    assert contents(home / "labelled") | contents(home / "run") == before

    assert "Removed 1 file" in predict(home, "videos/across3.mp4").stdout
    assert not list(home.glob("labelled/annotated/*"))
    with (home / "labelled/predictions.csv").open("a") as sheet:
        sheet.write("checked by eye")
    assert "has been edited" in predict(home, "videos/across3.mp4", check=False).stderr


def test_results_among_the_data_change_no_class_and_every_row_names_its_file(home):
    names = ["up/прыжок.mp4", "up/take1.mp4", "down/take1.mp4"]
    for seed, name in enumerate(names):
        write_video(home / "set" / name, moving_block("down", 90 + seed))
    (home / "set/down/empty.mp4").touch()
    before = read_dataset(home / "set")
    predict(home, "set", "--out", "set", "--draw")
    predict(home, "set/up", "--out", "set/up", "--draw")
    shutil.copytree(home / "run", home / "set/down", dirs_exist_ok=True)
    assert read_dataset(home / "set") == before
    rows = rows_of(home / "set/predictions.parquet")
    assert {row["video"] for row in rows} == {str(home / "set" / name) for name in names}
    assert {(row["start"], row["end"]) for row in rows} == {(0, 0.8)}
    assert rows_of(home / "set/rejected.parquet")[0]["video"] == str(home / "set/down/empty.mp4")


def test_a_figure_that_the_user_edited_is_kept(home, rows):
    (home / "run/report/scores.svg").write_text("my own")
    write_sheet(home / "clips.csv", rows[1][1:])
    assert "moved: run/outdated/report" in train(home).stdout
    assert (home / "run/outdated/report/scores.svg").read_text() == "my own"


def test_copies_share_a_fold_and_a_class_of_one_group_is_not_scored(home, rows):
    write_video(
        home / "copy.mkv", moving_block("across", 0, size=(192, 144)), options={"crf": "25"}
    )
    write_video(home / "up.mp4", moving_block("up", 70))
    copy, lone = (
        {"clip": c, "video": v, "label": c} for c, v in (("across", "copy.mkv"), ("up", "up.mp4"))
    )
    write_sheet(home / "clips.csv", [*({**row, "split": ""} for row in rows[1]), copy, lone])
    printed = train(home).stdout
    assert "count as one: across and across0" in printed
    assert "left out of the score: up." in printed and "on 9 cross-validated clips" in printed
    by_clip = {row["clip"]: row for row in rows_of(home / PREDICTIONS)}
    assert by_clip["across"]["fold"] == by_clip["across0"]["fold"] and not by_clip["up"]["scored"]

    write_sheet(home / "clips.csv", [*rows[1], copy | {"split": "test"}])
    assert "across0: shares footage with the test clip across" in train(home).stdout


def test_one_recording_for_each_class_gives_a_model_and_no_score(home):
    rows = []
    for label in ("across", "down", "up"):
        write_video(home / f"{label}.mp4", [f for n in range(2) for f in moving_block(label, n)])
        rows += [
            {"video": f"{label}.mp4", "label": label, "Begin": t, "Stop (s)": t + 0.8}
            for t in (0, 0.8)
        ]
    write_sheet(home / "clips.csv", rows)
    assert "quick: no score" in train(home).stdout
    assert sorted({row["end"] for row in rows_of(home / PREDICTIONS)}) == [0.8, 1.6]


def test_run_takes_no_stray_profile_for_its_own(home):
    (home / "profiles/default").mkdir(parents=True)
    (home / "profiles/default/config.yaml").write_text("executor: no-such-executor\n")
    assert "Job stats" in wildact("run", "-n", "--config", "dataset=clips.csv", cwd=home).output


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/job/step", {"job/cpu.max": "50000 100000", "job/step/memory.max": "524288000"}),
        ("0::/", {"cpu.max": "100000 100000", "memory.max": "524288000"}),
        (
            "3:cpu,cpuacct:/\n2:memory:/job",
            {
                "cpu/cpu.cfs_quota_us": "100000",
                "cpu/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "524288000",
            },
        ),
    ],
)
def test_a_containers_limits_are_used(tmp_path, monkeypatch, own, files):
    for name, text in {"own": own, "job/memory.max": "max", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    assert (machine.usable_cores(), machine.usable_mb()) == (1, 500)


def test_an_allocations_limits_are_used(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "700")
    assert (machine.usable_cores(), machine.usable_mb()) == (1, 700)
