"""Each paper's preset, from its data to the report."""

from support.videos import write_frames, write_video
from support.workflow import SMALL, moving_block, rows_of, wildact, write_sheet

from wildact.demo.dataset import write_shot
from wildact.demo.script import Shot


def run_preset(paper, dataset, cwd):
    size = f"working={{pixels: {SMALL['working']['pixels']}}}"
    preset = ["--configfile", f"presets/{paper}.yaml"]
    wildact("run", "--cores", 1, *preset, "--config", f"dataset={dataset}", size, cwd=cwd)
    return (cwd / "results/report.html").read_text()


def test_shapovalova_on_a_small_copy_of_the_ucf_sports_layout(tmp_path):
    # Lan et al. test on the first four dives and the first two lifts.
    takes = {"Diving-Side": ("down", [1, 5, 6, 7]), "Lifting": ("up", [1, 3, 4, 5])}
    for folder, (direction, numbers) in takes.items():
        for number in numbers:
            take = tmp_path / "download/ucf action" / folder / f"{number:03}"
            (take / "gt").mkdir(parents=True)
            frames = moving_block(direction, seed=number + len(folder))
            if number % 2:
                write_video(take / "clip.avi", frames, codec="mpeg4")
            else:
                write_frames(take, frames, ".jpg")
            for frame in range(len(frames)):
                (take / f"gt/{frame + 1}.tif.txt").write_text("48\t10\t32\t76\taction\n")
    page = run_preset("shapovalova2012", "download", tmp_path)
    results = tmp_path / "results/experiments/hog3d_sclsvm"
    assert len(rows_of(results / "predictions.parquet")) == 2
    assert "evidence_iou" in {row["metric"] for row in rows_of(results / "metrics.parquet")}
    assert "75.3" in page and "UCF-Sports" in page


def test_hadfield_on_rendered_stereo_clips(tmp_path):
    rows = []
    for number in range(6):
        action = ("sit_down", "stand_up")[number % 2]
        shot = Shot(action=action, width=192, height=128, frames=10, rig="rough", seed=number)
        write_shot(tmp_path / f"{number}.mp4", shot)
        split = "test" if number < 2 else "train"
        rows.append(
            {"video": f"{number}.mp4", "layout": "side-by-side", "label": action, "split": split}
        )
    page = run_preset("hadfield2014", write_sheet(tmp_path / "clips.csv", rows).name, tmp_path)
    assert "Hollywood 3D" in page and "36.9" in page
    assert len(list((tmp_path / "results/experiments").glob("*/metrics.parquet"))) == 7
    assert rows_of(tmp_path / "results/rejected.parquet") == []
