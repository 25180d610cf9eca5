"""What the docs show must work."""

import re
import shlex
import sys

import pytest
import yaml
from support.videos import write_video
from support.workflow import ROOT, WILDACT, call, make_clips, moving_block, write_sheet

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.export import Proposal, boris_project
from wildact.annotations.intervals import intervals
from wildact.demo.dataset import write_shot
from wildact.demo.script import Shot
from wildact.model.recipe import check_experiments
from wildact.settings.config import load_config

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    for page in PAGES:
        yield from re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(*starts):
    lines = (line.split("  #")[0] for block in blocks("sh") for line in block.splitlines())
    return list(dict.fromkeys(line for line in lines if line.startswith(starts)))


def shell(line, cwd):
    line = re.sub("^snakemake", "wildact run", line)
    return call("sh", "-c", line.replace("wildact", shlex.join(WILDACT), 1), cwd=cwd)


@pytest.fixture
def home(tmp_path):
    """The files that the examples name."""
    for seed in range(6):
        label = ("across", "down")[seed % 2]
        for folder in ("clips", "ucf_sports_actions"):
            (tmp_path / folder / label).mkdir(parents=True, exist_ok=True)
            write_video(tmp_path / folder / label / f"{seed}.mp4", moving_block(label, seed))
    make_clips(tmp_path / "new", train=0)
    return tmp_path


def write_recordings(home):
    (home / "recordings").mkdir()
    truth = Ethogram({"groom": intervals([0.8, 1.6])}, intervals([0, 2.4]))
    rows = [{"video": f"recordings/{n}.mp4", "treatment": "saline"} for n in range(2)]
    for seed, name in enumerate([row["video"] for row in rows] + ["night1.mp4"]):
        ways = ("across", "down", "across")
        write_video(home / name, [frame for way in ways for frame in moving_block(way, seed)])
    scored = [Proposal(row["video"], row["video"], 2.4, 15, truth) for row in rows]
    (home / "scoring.boris").write_text(boris_project(scored, ["groom"], (), ""))
    write_sheet(home / "recordings.csv", rows)


def test_train_and_predict_commands_run(home):
    write_sheet(home / "clips.csv", make_clips(home))
    (home / "boxes.csv").write_text("clip,frame,x,y,width,height\ndown3,0,48,10,32,32\n")
    write_recordings(home)
    starts = "wildact train", "wildact predict", "wildact compare"
    lines = [line for line in commands(*starts) if "pretrained" not in line]
    assert len(lines) >= 2
    for line in lines:
        assert re.search("Model: |Labelled |Found |Page: ", shell(line, home).stdout)
    [figure] = (text for text in blocks("python") if "savefig" in text)
    call(sys.executable, "-c", figure, cwd=home)
    assert "saline" in (home / "grooming.svg").read_text()


@pytest.fixture(scope="module")
def stereo_home(tmp_path_factory):
    """Small stereo clips under each sheet's name. The commands share their results folders."""
    home, rows = tmp_path_factory.mktemp("stereo"), []
    for number in range(6):
        label, video = ("walk", "wave")[number % 2], home / f"take{number + 7:03}.mp4"
        write_shot(video, Shot(label, width=192, height=108, frames=8, rig="rough", seed=number))
        row = {"clip": video.stem, "video": video, "label": label, "layout": "side-by-side"}
        rows.append(row | {"split": "train" if number < 4 else "test"})
    for folder in (home, home / "ucf_sports", home / "stereo_actions"):
        folder.mkdir(exist_ok=True)
        write_sheet(folder / "clips.csv", rows)
    for seed, folder in enumerate(["Diving-Side", "Lifting"]):
        for number in (1, 5, 6):
            frames = moving_block(("across", "down")[seed], number)
            write_video(home / f"ucf_sports_actions/{folder}/{number:03}/clip.avi", frames)
    return home


@pytest.mark.xdist_group("docs")
@pytest.mark.parametrize("line", commands("wildact run", "snakemake"))
def test_workflow_commands_run(stereo_home, line):
    # With no cluster at hand, its profile's jobs run here.
    shell(line + " --executor local --cores 1" * ("--profile" in line), stereo_home)
    settings = dict(word.split("=") for word in line.split() if "=" in word)
    report = f"{settings.get('results', 'results')}/report.html"
    for target in [word for word in line.split() if word.endswith(".parquet")] or [report]:
        assert (stereo_home / target).stat().st_size


@pytest.mark.parametrize("text", list(blocks("yaml")))
def test_settings_are_valid(text):
    check_experiments(config := load_config(yaml.safe_load(text)))
    assert config != load_config({})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
