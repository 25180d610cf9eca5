"""From annotated recordings to bouts, as a lab would do it. The recordings are rendered."""

import json
import shutil

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from pympi import Eaf
from support.videos import write_video
from support.workflow import (
    make_clips,
    moving_block,
    redone,
    rows_of,
    stamps,
    wildact,
    write_config,
    write_sheet,
)

from wildact import read_annotations
from wildact.annotations.intervals import covers, intervals
from wildact.demo import arena

pytestmark = pytest.mark.xdist_group("recordings")

SECONDS = 32
NAMES = ["m0", "m1", "m2", "new"]
LABELS = {"walk", "spin", "groom", "=wag <b>"}
TRAIN = ["train", "mice.csv", "--configfile", "small.yaml", "--annotations", "bouts.csv"]


def script(seed):
    bouts = arena.script(SECONDS, seed)
    return bouts, [bout._replace(label=bout.label.replace("wag", "=wag <b>")) for bout in bouts]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    rows = []
    for seed, name in enumerate(NAMES):
        acted, named = script(seed)
        frames = arena.film(acted, SECONDS, seed)
        write_video(
            home / f"{name}.mp4",
            [cv2.resize(f, (160, 120), interpolation=cv2.INTER_AREA) for f in frames],
        )
        rows += [
            {"video": f"E:\\{name}.avi", "start": a, "end": b, "label": k} for a, b, k, *_ in named
        ]
    write_sheet(home / "bouts.csv", [row for row in rows if "new" not in row["video"]])
    write_sheet(home / "new.csv", [row for row in rows if "new" in row["video"]])
    cages = [{"clip": name, "video": f"{name}.mp4", "Cage no": "007", "count": 2} for name in NAMES]
    write_sheet(home / "mice.csv", cages)
    write_config(home / "small.yaml", working={"pixels": 160 * 120}, chunk_seconds=12)
    (home / "said").write_text(wildact(*TRAIN, "--out", "run", cwd=home).output)
    return home


def score(path, metric="frame_f1"):
    return next(r["value"] for r in rows_of(path) if (r["metric"], r["class"]) == (metric, None))


def test_training_finds_the_bouts_and_fills_the_tables(lab):
    made = lab / "run/experiments/recommended"
    assert score(made / "metrics.parquet") > 0.7 and score(made / "metrics.parquet", "clips") == 3
    assert "Frame F1" in (lab / "said").read_text()
    bouts, timeline, summary, binned = (
        pd.read_parquet(made / f"{name}.parquet")
        for name in ("bouts", "timeline", "summary", "summary_by_time")
    )
    assert set(bouts["clip"]) == set(NAMES) and set(bouts["label"]) == LABELS
    assert {f"probability_{label}" for label in LABELS} < set(timeline)
    assert len(timeline) == len(NAMES) * SECONDS * 5
    assert set(summary["Cage no"]) == {"007"} and set(summary["sheet_count"]) == {"2"}
    lengths = (bouts["end"] - bouts["start"]).groupby([bouts["clip"], bouts["label"]])
    for table in (summary, binned):
        totals = table.groupby(["clip", "label"])[["count", "seconds"]].sum().query("count > 0")
        assert totals["count"].tolist() == lengths.count().tolist()
        assert totals["seconds"].tolist() == pytest.approx(lengths.sum().tolist())
    assert "<b>wag" not in (page := (lab / "run/report.html").read_text())
    assert "=wag &lt;b&gt;" in page and "Will more labels help?" in page


def test_the_exports_hold_the_bouts(lab):
    bouts = pd.read_parquet(lab / "run/experiments/recommended/bouts.parquet").query(
        "clip == 'new'"
    )
    expected = sorted(bouts[["start", "end", "label"]].round(3).to_numpy().tolist())
    for name in ("bouts.boris", "new.eaf"):
        table = read_annotations(lab / "run/review/recommended" / name)
        table = table[table["video"] == str(lab / "new.mp4")]
        assert sorted(table[["start", "end", "label"]].to_numpy().tolist()) == expected


def test_corrections_are_kept_and_teach_only_where_checked(lab, tmp_path):
    run = shutil.copytree(lab / "run", tmp_path / "run")
    review, before = run / "review/recommended", stamps(run)
    project = json.loads((review / "bouts.boris").read_text())
    project["behaviors_conf"]["9"] = {"code": "nap", "type": "State event"}
    project["observations"]["m0"]["events"] = [
        [time, "", label, "", ""]
        for time, label in ((2, "checked"), (3, "nap"), (5, "nap"), (9, "checked"))
    ]
    (review / "bouts.boris").write_text(corrected := json.dumps(project))
    document = Eaf(review / "m1.eaf")
    document.add_annotation("checked", 0, 4000)
    document.to_file(review / "m1.eaf")

    said = wildact(*TRAIN, "--annotations", review, "--out", run, cwd=lab).output
    truth = rows_of(run / "annotations.parquet")
    assert "new" not in {row["clip"] for row in truth}
    within = [
        r for r in truth if r["clip"] == "m0" and r["label"] and r["end"] > 2 and r["start"] < 9
    ]
    assert [(row["label"], row["start"], row["end"]) for row in within] == [("nap", 3, 5)]
    assert "left out of the score: nap" in said
    assert not [path for path in redone(run, before) if path.startswith("clips/")]
    assert (review / "bouts.boris").read_text() == corrected and (review / "bouts-2.boris").exists()


def test_a_bout_past_the_end_stops_the_run_with_its_row(lab, tmp_path):
    run = shutil.copytree(lab / "run", tmp_path / "run")
    (tmp_path / "late.csv").write_text("clip,start,end,label\nm0,1,2,walk\nm0,30,4000,walk\n")
    done = wildact(
        *TRAIN, "--annotations", tmp_path / "late.csv", "--out", run, cwd=lab, check=False
    )
    assert "late.csv, row 3: 'walk' lasts until 4000 s" in done.stderr
    assert (run / "model.wildact").read_bytes() == (lab / "run/model.wildact").read_bytes()


def test_stretches_of_one_video_train_on_own_features_beside_a_broken_one(lab, tmp_path):
    frames = np.arange(SECONDS * arena.FPS)
    grooming = covers(
        intervals([b[:2] for b in script(0)[0] if b.label == "groom"]), frames / arena.FPS
    )
    vectors = np.random.default_rng(0).normal(grooming, 0.3, (2, len(frames))).T.tolist()
    rows = [{"clip": "a", "end": 15}, {"clip": "b", "start": 17}, {"clip": "c", "video": "cut.mp4"}]
    (tmp_path / "cut.mp4").write_bytes((lab / "m1.mp4").read_bytes()[:999])
    for clip, kept in (
        ("a", frames < 15 * arena.FPS),
        ("b", frames >= 17 * arena.FPS),
        ("c", frames < 5),
    ):
        table = pd.DataFrame({"frame": frames, "x": 5.0, "y": 5.0, "vector": vectors})
        table[kept].to_parquet(tmp_path / f"{clip}.parquet")
    own = {"features": ["own"], "encoding": "mean", "classifier": "linear_svm"}
    settings = {
        "run": ["own"],
        "own_features": {"own": "{clip}.parquet"},
        "experiments": {"own": own},
    }
    sheet = write_sheet(tmp_path / "a.csv", [{"video": lab / "m0.mp4"} | row for row in rows])
    options = [
        "--annotations",
        lab / "bouts.csv",
        "--configfile",
        write_config(tmp_path / "a.yaml", **settings),
    ]
    said = wildact("train", sheet, *options, cwd=tmp_path).output
    assert "own: no score" in said and "c: cut.mp4" in said and "match no recording" in said
    bouts = pd.read_parquet(tmp_path / "results/experiments/own/bouts.parquet").query(
        "label == 'groom'"
    )
    watched = (frames < 15 * arena.FPS) | (frames >= 17 * arena.FPS)
    found = covers(bouts[["start", "end"]].to_numpy(), frames / arena.FPS)
    assert (found == (grooming & watched)).mean() > 0.9


@pytest.fixture(scope="module")
def found(lab):
    options = ["--annotations", "new.csv", "--draw", "--out", "found"]
    (lab / "told").write_text(
        wildact("predict", "run/model.wildact", "new.mp4", *options, cwd=lab).output
    )
    return lab / "found"


def test_predict_gives_the_runs_bouts_a_score_and_one_video(lab, found):
    ours, theirs = (
        [(row["label"], row["start"], row["end"]) for row in rows_of(path) if "new" in row["clip"]]
        for path in (found / "bouts.parquet", lab / "run/experiments/recommended/bouts.parquet")
    )
    assert ours == theirs and score(found / "metrics.parquet") > 0.7
    assert "Against the given labels" in (lab / "told").read_text()
    assert '"\'=wag <b>"' in (found / "bouts.csv").read_text()
    [drawn] = (found / "annotated").iterdir()
    with av.open(drawn) as video:
        times = [frame.time for frame in video.decode(video=0)]
    assert times == pytest.approx([n / arena.FPS for n in range(SECONDS * arena.FPS)], abs=1e-3)


@pytest.mark.parametrize("name", ["bouts.csv", "bouts.parquet", "review/bouts.boris"])
def test_compare_gives_predicts_scores(lab, found, tmp_path, name):
    wildact("compare", "new.csv", found / name, "--out", tmp_path, cwd=lab)
    for metric in ("frame_f1", "bout_f1"):
        expected = score(found / "metrics.parquet", metric)
        assert score(tmp_path / "agreement.parquet", metric) == pytest.approx(expected)


def test_compare_takes_every_pair_of_raters(tmp_path):
    rows = [{"clip": "a", "rater": n, "start": 0, "end": 10 * n, "label": "x"} for n in (1, 2, 3)]
    wildact("compare", write_sheet(tmp_path / "all.csv", rows), cwd=tmp_path)
    table = pd.read_parquet(tmp_path / "agreement/agreement.parquet")
    table = table[(table["metric"] == "frame_f1") & table["class"].isna()]
    assert (table["first"] + table["second"]).tolist() == ["12", "13", "23"]
    assert table["value"].tolist() == pytest.approx([2 / 3, 1 / 2, 4 / 5])


@pytest.mark.browser
@pytest.mark.parametrize("name", ["run/report.html", "found/ethograms.html"])
def test_a_click_on_a_bout_plays_it(lab, found, tmp_path, name):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 375, "height": 800}, offline=True)
        complaints = []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(what))
        page.goto(shutil.copy(lab / name, tmp_path / "sent.html").as_uri())
        bout = page.locator('g[data-label="groom"][data-who="the model"] .bout').last
        start = float(bout.get_attribute("x"))
        bout.click()
        page.wait_for_selector(".playhead[d]", state="attached")
        time = float(page.get_attribute(".playhead[d]", "d")[1:].split()[0])
        assert start - 1 <= time < start + 2 and page.evaluate("video.videoWidth") == 160
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert not complaints


def test_a_model_of_clips_searches_a_recording(tmp_path):
    write_sheet(tmp_path / "clips.csv", make_clips(tmp_path, train=4, test=0))
    write_config(tmp_path / "small.yaml")
    wildact("train", "clips.csv", "--configfile", "small.yaml", "--out", "run", cwd=tmp_path)
    order = ["across", "across", "down", "down", "across", "across"]
    write_video(
        tmp_path / "long.mp4", [f for label in order for f in moving_block(label, 70, frames=15)]
    )
    wildact("predict", "run/model.wildact", "long.mp4", "--timeline", "--draw", cwd=tmp_path)
    bouts = pd.read_parquet(tmp_path / "labelled/bouts.parquet")
    assert bouts["label"].tolist() == ["across", "down", "across"]
    assert bouts[["start", "end"]].iloc[1].tolist() == pytest.approx([2, 4], abs=0.6)

    said = wildact("predict", "run/model.wildact", "clips.csv", cwd=tmp_path).output
    assert "over classes 100.0%" in said and not (tmp_path / "labelled/bouts.csv").exists()
