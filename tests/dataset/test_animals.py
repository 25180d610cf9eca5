"""The columns and files that animal labs add."""

import pytest
from support.workflow import write_sheet

from wildact.annotations.matching import Finder
from wildact.annotations.observation import Bout, Observation
from wildact.annotations.subjects import assign_subjects
from wildact.core.clip import Clip, Source
from wildact.core.errors import WildactError
from wildact.dataset.reading import read_dataset

DLC = "DLC_resnet50_miceAug28shuffle1_1030000"


def clips_of(tmp_path, *rows):
    (tmp_path / "v.mp4").write_bytes(b"video")
    return read_dataset(write_sheet(tmp_path / "s.csv", rows)).clips


@pytest.mark.parametrize("cell", ["10 20 300 200", "10,20,300,200", "(10.2, 20; 300  199.9)"])
def test_a_crop_as_people_type_it(tmp_path, cell):
    assert clips_of(tmp_path, {"video": "v.mp4", "crop": cell})[0].source.crop == (10, 20, 300, 200)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"video": "v.mp4", "crop": "1 2 3"}, "x, y, width and height"),
        ({"video": "v.mp4", "subjects": "1.5"}, "how many"),
        ({"video": "v.mp4", "pose": "standing"}, "rename a column"),
        ({"pose": "p.csv"}, "`fps`"),
    ],
)
def test_a_mistake_names_its_row(tmp_path, row, cause):
    with pytest.raises(WildactError, match=f"row 2.*{cause}"):
        clips_of(tmp_path, row)


@pytest.mark.parametrize(("crop", "kept"), [("95 0 100 100", 2), ("30 0 100 100", 1), ("", 1)])
def test_arenas_are_other_footage_unless_they_overlap(tmp_path, crop, kept):
    test = {"video": "v.mp4", "crop": "0 0 100 100", "label": "a", "split": "test"}
    assert (
        len(clips_of(tmp_path, test, test | {"crop": crop, "label": "b", "split": "train"})) == kept
    )


@pytest.mark.parametrize(
    "names",
    [
        [f"take1{DLC}.h5", f"take1{DLC}.csv", f"take10{DLC}.h5", f"take1{DLC}_labeled.mp4"],
        [f"take1{DLC}_el_filtered.csv", f"take1{DLC}_el.h5", f"take1{DLC}_meta.pickle"],
        ["labels.v001.000_take1.analysis.h5", "take1.mp4.predictions.slp"],
        ["take1.mp4.220510_141122.predictions.slp", "take1.csv"],
        ["take1.analysis.h5"],
    ],
)
def test_a_folder_finds_poses_by_the_tools_names(tmp_path, names):
    for name in ["take1.mp4", *names]:
        (tmp_path / name).write_text(name)
    [clip] = read_dataset(tmp_path).clips
    assert clip.pose == str(tmp_path / names[0])
    assert Finder({"only": clip.pose}).by_file("D:\\take1.avi", "") == ["only"]


def test_poses_of_two_models_are_not_chosen_between(tmp_path):
    for name in ("take1.mp4", f"take1{DLC}.h5", f"take1{DLC}5.h5"):
        (tmp_path / name).touch()
    with pytest.raises(WildactError, match="several runs"):
        read_dataset(tmp_path)


def assigned(clips, tracks, *subjects):
    bouts = [Bout(n, n + 1, "groom", subject) for n, subject in enumerate(subjects)]
    observed, notes = {clip.id: [Observation("", bouts)] for clip in clips}, []
    found = assign_subjects(observed, clips, lambda _: tracks, notes)
    return {c: [(b.start, b.subject) for b in own[0].bouts] for c, own in found.items()}, notes


def test_bouts_go_to_the_crop_of_their_subject():
    arenas = [Clip(name, Source("v", crop=(n, 0, 9, 9)), "") for n, name in enumerate("abc")]
    found, notes = assigned(arenas, [], "A", "b", None)
    assert (found, notes) == ({"a": [(0, None), (2, None)], "b": [(1, None), (2, None)]}, [])


def test_bouts_go_to_their_track_or_else_all_are_pooled():
    clips = [Clip("c", Source("v"), "")]
    assert assigned(clips, ["m1", "m2"], "M2", None) == ({"c": [(0, "m2"), (1, None)]}, [])
    found, [note] = assigned(clips, ["m1", "m2"], "m2", "intruder")
    assert found == {"c": [(0, None), (1, None)]}
    assert "intruder" in note
