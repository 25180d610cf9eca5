import os
import re
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from wildact.core.errors import WildactError
from wildact.dataset.boxes import read_true_boxes
from wildact.dataset.ids import IdMaker, folder_name
from wildact.dataset.reading import read_clips, read_dataset
from wildact.dataset.signature import signature


def make(root, names):
    for name in names.split() if isinstance(names, str) else names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return root


def summary(root, clips):
    def short(path):
        return path and Path(path).relative_to(root).as_posix()

    return [(short(c.source.video), short(c.source.right), c.label, c.split) for c in clips]


def test_class_folders(tmp_path):
    make(tmp_path, "run/10.MP4 run/2.avi run/day1/3.mov run/._2.avi run/folder.jpg run/a.txt")
    make(tmp_path, "train/f/1.png train/f/2.png train/cover.jpg new.mp4 .git/x.mp4")
    make(tmp_path, "out/.wildact/jobs/a out/report/a.mp4 __MACOSX/run/2.avi")
    (tmp_path / "run" / "loop").symlink_to(tmp_path)
    assert summary(tmp_path, read_dataset(tmp_path).clips) == [
        ("new.mp4", None, None, None),
        ("run/2.avi", None, "run", None),
        ("run/10.MP4", None, "run", None),
        ("run/day1/3.mov", None, "run", None),
        ("train/f", None, "train", None),
    ]


def test_train_and_test_folders(tmp_path):
    dataset = read_dataset(make(tmp_path, "Train/a/1.mp4 test/a/1.mp4 test/2.mp4 val/a/3.mp4"))
    assert summary(tmp_path, dataset.clips) == [
        ("Train/a/1.mp4", None, "a", "train"),
        ("test/2.mp4", None, None, "test"),
        ("test/a/1.mp4", None, "a", "test"),
    ]
    assert "not val/" in dataset.notes[0]


def test_left_and_right_are_paired_and_depth_is_no_clip(tmp_path):
    make(tmp_path, "a/1_left.avi a/1_right.avi a/1_depth.avi a/turn_left.avi a/in_depth.avi")
    make(tmp_path, "a/2/left/1.png a/2/right/1.png left/3.mp4 right/4.mp4")
    assert summary(tmp_path, read_dataset(tmp_path).clips) == [
        ("a/1_left.avi", "a/1_right.avi", "a", None),
        ("a/2/left", "a/2/right", "a", None),
        ("a/in_depth.avi", None, "a", None),
        ("a/turn_left.avi", None, "a", None),
        ("left/3.mp4", None, "left", None),
        ("right/4.mp4", None, "right", None),
    ]


def test_any_mix_of_things_to_predict(tmp_path):
    make(tmp_path, "x/a.mp4 y/a.mp4 z/a.mp4 frames/1.jpg p_left.avi p_right.avi")
    (tmp_path / "more.csv").write_text("video\ny/a.mp4")
    names = "x y z/a.mp4 z/a.mp4 frames more.csv p_left.avi gone.mp4"
    clips = read_clips([tmp_path / name for name in names.split()], None, [])
    assert len({clip.id for clip in clips}) == len(clips) == 7
    assert ("p_left.avi", "p_right.avi", None, None) in summary(tmp_path, clips)
    assert not any(clip.label for clip in clips)


@pytest.mark.parametrize(("name", "cause"), [("", "holds no video"), ("gone", "no file or folder")])
def test_nothing_to_read(tmp_path, name, cause):
    with pytest.raises(WildactError, match=cause):
        read_dataset(tmp_path / name)


def test_ids_outlast_a_move_and_the_arrival_of_lookalikes(tmp_path):
    [before] = read_dataset(make(tmp_path / "here", ["run/a b.mp4"])).clips
    make(tmp_path / "there", ["run/a b.mp4", "run/a b.avi", "run/a-b.mp4", "run/a/b.mp4"])
    after = {clip.group: clip.id for clip in read_dataset(tmp_path / "there").clips}
    assert after["run/a b.mp4"] == before.id
    assert before.id.startswith("run-a-b-") and len(set(after.values())) == 4


def test_made_ids_and_folder_names_are_safe_and_distinct():
    texts = ["a", "A", "a b", "a/b", "../a", "..", ".", "-a", "{a}", "$(a)", "走", "歩", "é", "e"]
    texts += ["x" * 300, "y" + "x" * 300, os.fsdecode(b"\xe9")]
    made = [
        IdMaker().make(text, *times) for text in texts for times in ((), (1, 2), (1, 2.0000001))
    ]
    assert len({name.lower() for name in made}) == len(made)
    assert len(set(map(folder_name, texts))) == len(texts)
    for name in [*made, *map(folder_name, texts)]:
        assert re.fullmatch(r"\w[\w.+-]{0,99}", name, re.ASCII) and folder_name(name) == name
    assert folder_name("007") == "007"


UCF_COUNTS = {
    **{"Diving-Side": 14, "Golf-Swing-Back": 5, "Golf-Swing-Front": 8, "Golf-Swing-Side": 5},
    **{"Kicking-Front": 10, "Kicking-Side": 10, "Lifting": 6, "Riding-Horse": 12, "Run-Side": 13},
    **{"SkateBoarding-Front": 12, "Swing-Bench": 20, "Swing-SideAngle": 13, "Walk-Front": 22},
}
LAN_TEST = [(1, 4), (15, 20), (33, 38), (53, 54), (59, 62), (71, 74), (84, 87), (96, 101)]
LAN_TEST += [(116, 119), (129, 135)]


def test_ucf_sports_as_downloaded(tmp_path):
    for folder, count in UCF_COUNTS.items():
        for n in range(1, count + 1):
            files = [["v.avi"], ["f_9.jpg", "f_10.jpg"], ["v.avi", "f_9.jpg", "jpeg/f_9.jpg"]][
                n % 3
            ]
            make(tmp_path, [f"ucf action/{folder}/{n:03}/{file}" for file in files])
    (truth := tmp_path / "ucf action/Lifting/001/gt").mkdir()
    (truth / "f_10.tif.txt").write_text("1\t2\t3\t4\tlifting\r\n")
    clips = read_dataset(tmp_path).clips
    assert read_dataset(tmp_path / "ucf action").clips == clips
    assert (len(clips), len(Counter(clip.label for clip in clips))) == (150, 10)
    tested = [number for number, clip in enumerate(clips, 1) if clip.split == "test"]
    assert tested == [number for first, last in LAN_TEST for number in range(first, last + 1)]
    assert [(Path(c.source.video).name, c.source.fps) for c in clips[:2]] == [
        ("001", 10),
        ("v.avi", None),
    ]
    frames, boxes = read_true_boxes(tmp_path)["Lifting-001"]
    assert (frames.tolist(), boxes.tolist()) == ([1], [[1, 2, 3, 4]])


@pytest.mark.parametrize("size", [100, 2**24 + 1])
def test_a_signature_follows_the_content_and_nothing_else(tmp_path, size):
    (folder := tmp_path / "frames").mkdir()
    (file := folder / "1.png").write_bytes(b"a" * size)
    before = signature(str(file)), signature(str(folder))
    file.chmod(0o400)
    os.link(file, tmp_path / "link.png")
    moved = folder.rename(tmp_path / "moved")
    assert (signature(str(tmp_path / "link.png")), signature(str(moved))) == before

    modified = (moved / "1.png").stat().st_mtime
    (moved / "1.png").unlink()
    (moved / "1.png").write_bytes(b"b" + b"a" * (size - 1))
    os.utime(moved / "1.png", (modified, modified))
    assert signature(str(moved / "1.png")) != before[0] and signature(str(moved)) != before[1]


def test_nothing_that_might_be_footage_is_skipped_without_a_word(tmp_path):
    make(
        tmp_path,
        "a/1.mp4 a/2.mj2 a/3.seq a/4.xyz a/notes.txt b/1_left.avi b/1_right.avi b/1_depth.avi",
    )
    make(tmp_path, [f"b/{number}.jpg" for number in range(12)])
    dataset = read_dataset(tmp_path)
    assert [clip.group for clip in dataset.clips] == [
        "a/1.mp4",
        "a/2.mj2",
        "a/3.seq",
        "b/1_left.avi",
    ]
    assert dataset.notes[0].endswith(": a/4.xyz, b/*, b/1_depth.avi.")
    (tmp_path / "c").symlink_to(tmp_path / "unplugged")
    with pytest.raises(WildactError, match="c is a link to something that is not there"):
        read_dataset(tmp_path)


def test_each_stack_in_a_class_folder_is_a_clip(tmp_path):
    (tmp_path / "a").mkdir()
    for number in range(2):
        page = Image.new("L", (8, 8), number)
        page.save(tmp_path / f"a/{number}.tif", save_all=True, append_images=[page])
    assert [clip.group for clip in read_dataset(tmp_path).clips] == ["a/0.tif", "a/1.tif"]
