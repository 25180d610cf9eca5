import base64
import csv
import html
import io
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from support.results import predictions_table, random_predictions
from support.runs import BOX, clip_files, run_of
from support.videos import scene, write_video

from wildact.evaluation.metrics import estimates
from wildact.report import evidence
from wildact.report.build import write_report
from wildact.report.drawing import RIGHT, UNLABELLED, WRONG
from wildact.report.pictures import MOST_BYTES, footage_of, webp
from wildact.storage.artifact import Artifact
from wildact.storage.results import REJECTED
from wildact.video.footage import write_footage

AWKWARD = [
    "<img src=x onerror=alert(1)>",
    "$\\frac{$",
    "=1+1",
    "../../up",
    "_走る\x07",
    "{{ 7*7 }}",
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clip")
    return clip_files(folder, write_video(folder / "clip.mp4", scene() // 2))


def report(folder, run):
    write_report(run, folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def rows_of(folder, name):
    with (folder / "report" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory, files):
    """A report in which every name is hard to show."""
    folder = tmp_path_factory.mktemp("awkward")
    clips = [f"{name} {number}" for number in range(2) for name in AWKWARD]
    predictions = {
        name: random_predictions(AWKWARD, 12, seed, clips=clips)
        for seed, name in enumerate(["<b>one</b>", "<B>ONE</B>"])
    }
    cause = "=cause <script>alert(2)</script>"
    rejected = pa.table([AWKWARD[:1], [cause], AWKWARD[:1]], schema=REJECTED)
    run = run_of(folder, files, predictions, title=AWKWARD[0], notes=AWKWARD, rejected=rejected)
    report(
        folder,
        replace(run, record=replace(run.record, settings={"dataset": AWKWARD[0] + "\udcff"})),
    )
    return folder


def test_names_stay_text_in_the_page(awkward):
    page = (awkward / "report.html").read_text(encoding="utf-8")
    assert not re.search("<script|<img src=x|<b>one", page)
    assert all(name in html.unescape(page) for name in AWKWARD)


def test_names_stay_text_in_charts_and_tables(awkward):
    chart = ElementTree.parse(awkward / "report" / "b-one-b-confusion.svg")
    assert "$\\frac{$" in chart.getroot().itertext()
    assert "_走る " in (awkward / "report" / "b-one-b-precision_recall.svg").read_text("utf-8")
    assert rows_of(awkward, "rejected")[0]["Cause"].startswith("'=cause")
    for path in (awkward / "report").glob("*.csv"):
        assert not any(
            cell.startswith("=") for row in rows_of(awkward, path.stem) for cell in row.values()
        )


def test_file_names_are_safe_and_never_shared(awkward):
    names = [path.name for path in (awkward / "report").iterdir()]
    assert all(re.fullmatch(r"[a-z0-9_][a-z0-9_.-]*", name) for name in names)
    assert sum("confusion" in name and name.endswith(".png") for name in names) == 2
    page = (awkward / "report.html").read_text(encoding="utf-8")
    assert set(re.findall(r"<code>report/(.*?)</code>", page)) <= set(names)


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_works_offline_in_chromium(awkward, width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(what))
        page.goto((awkward / "report.html").as_uri())
        for panel in page.locator("details:not([open]) > summary").element_handles():
            panel.click()
        assert page.inner_text("h1") == AWKWARD[0]
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.get_by_role("link", name="Rejected clips").click()
        assert 0 <= page.get_by_role("heading", name="Rejected clips").bounding_box()["y"] < 200
        assert [url for url in requests if not url.startswith("data:")] == [page.url.split("#")[0]]
        assert not complaints


def test_evidence_moves_and_is_coloured_by_the_verdict(tmp_path, files):
    table = predictions_table(["a", "b"], ["a", "b", None], [[1, 0]] * 3, ["right", "wrong", "new"])
    page = report(tmp_path, run_of(tmp_path, files, {"only": table}))
    for clip, colour in {"right": RIGHT, "wrong": WRONG, "new": UNLABELLED}.items():
        content = (tmp_path / "report" / f"only-evidence-{clip}.webp").read_bytes()
        assert base64.b64encode(content).decode() in page
        picture = Image.open(io.BytesIO(content))
        assert picture.n_frames > 4
        x, y, width, _ = np.rint(np.array(BOX) * picture.width / 96).astype(int)
        top_edge = np.array(picture.convert("RGB"))[y, x + 5 : x + width - 5].mean(axis=0)
        gaps = {other: np.linalg.norm(top_edge - other) for other in (RIGHT, WRONG, UNLABELLED)}
        assert min(gaps, key=gaps.get) == colour
        assert gaps[colour] < 110
    assert "b, taken for a" in page
    assert "objectness: 2 of 3 regions" in page


def test_the_papers_tables_hold_the_measured_scores(tmp_path, files):
    names = ["motion3d_pca", "hof", "hog3d_svm"]
    tables = {name: random_predictions(list("ab"), 20, seed) for seed, name in enumerate(names)}
    run = run_of(tmp_path, files, tables, frames=0, paper="hadfield2014")
    page = report(tmp_path, run)
    pca, _, svm = (estimates(pq.read_table(experiment.metrics)) for experiment in run.experiments)
    measured = rows_of(tmp_path, "table1_hadfield2014")
    assert [row["Action"] for row in measured] == ["a", "b", "Overall"]
    found = [float(measured[-1][f"H̄′ motion3d_pca{end}"]) / 100 for end in ("", " low", " high")]
    assert found == pytest.approx(list(vars(pca["average_precision", None]).values()), abs=1e-6)
    accuracy = rows_of(tmp_path, "table1_shapovalova2012")[0]["Global BoW-SVM hog3d_svm"]
    assert float(accuracy) == pytest.approx(100 * svm["accuracy", None].value)
    assert "as published for Hollywood 3D" in page
    assert "UCF-Sports" not in page
    *classes, overall = rows_of(tmp_path, "table1_hadfield2014_published")
    for column in list(overall)[1:]:
        mean = np.mean([float(row[column]) for row in classes])
        assert mean == pytest.approx(float(overall[column]), abs=0.9)


def test_a_second_report_leaves_nothing_of_the_first(tmp_path, files):
    table = random_predictions(list("ab"), 2, seed=0)
    run = run_of(tmp_path, files, {"old": table, "new": table}, frames=0)
    report(tmp_path, run)
    last = replace(run, experiments=run.experiments[1:], paper="shapovalova2012")
    page = report(tmp_path, last)
    assert not list((tmp_path / "report").glob("old*"))
    assert "75.3" in page
    assert page == report(tmp_path, last)


@pytest.mark.parametrize("count", [0, 2])
def test_without_labels_there_are_predictions_and_no_scores(tmp_path, files, count):
    table = predictions_table(["a", "b"], [None, None], [[1, 0], [0, 1]]).slice(0, count)
    page = report(tmp_path, run_of(tmp_path, files, {"only": table}))
    assert "no scores" in page
    assert [row["Predicted"] for row in rows_of(tmp_path, "only-predictions")] == ["a", "b"][:count]


def test_odd_classes_and_unreadable_files_are_explained_or_passed_over(tmp_path, files):
    Artifact(tmp_path / "rejected.parquet").reject(REJECTED, "is mono")
    broken = dict.fromkeys(["calibration", "scene_flow"], tmp_path / "rejected.parquet")
    gone = replace(files.clip, source=replace(files.clip.source, video=str(tmp_path / "gone.mp4")))
    table = predictions_table(["a", "untested"], ["a", "new"], [[2, 0], [1, 0]])
    page = report(tmp_path, run_of(tmp_path, replace(files, clip=gone, **broken), {"only": table}))
    assert "scored as 0: new." in page
    assert "left out of the means: untested." in page
    assert "image/webp" not in page


def test_damaged_frames_are_counted(tmp_path, files):
    write_footage(Artifact(tmp_path / "footage"), replace(footage_of(files), damaged_frames=3))
    damaged = replace(files, footage=tmp_path / "footage")
    table = predictions_table(["a", "b"], [None], [[1, 0]], ["scratched"])
    report(tmp_path, run_of(tmp_path, damaged, {"only": table}))
    assert rows_of(tmp_path, "damaged") == [{"Clip": "scratched", "Damaged frames": "3"}]


def test_a_picture_that_compresses_badly_loses_frames_but_keeps_its_length():
    noise = np.random.default_rng(0).integers(0, 256, (16, 90, 144, 3), np.uint8)
    content = webp(list(noise), 0.1, room=0.25)
    picture = Image.open(io.BytesIO(content))
    picture.load()
    assert len(content) <= MOST_BYTES / 4
    assert picture.n_frames * picture.info["duration"] == 1600


def test_ten_thousand_clips_in_many_classes_fit_in_twenty_megabytes(tmp_path, files, monkeypatch):
    def largest_picture(footage, boxes, heat, colour, room):
        return bytes(int(room * MOST_BYTES))

    monkeypatch.setattr(evidence, "moving_picture", largest_picture)
    table = random_predictions([f"class {number}" for number in range(120)], 10_000, 0, skill=2)
    clips = [f"bad{number}" for number in range(2000)]
    rejected = pa.table([clips, ["is cut short"] * 2000, clips], schema=REJECTED)
    page = report(tmp_path, run_of(tmp_path, files, {"only": table}, frames=1, rejected=rejected))
    assert len(page) < 20e6
    assert page.count('<figure class="right">') == 120
    assert len(rows_of(tmp_path, "rejected")) == 2000
