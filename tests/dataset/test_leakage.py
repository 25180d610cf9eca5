import random
import shutil
from itertools import combinations

import pytest

from wildact.core.clip import Clip, Source
from wildact.dataset.leakage import separate
from wildact.dataset.reading import read_dataset


def read(tmp_path, text):
    (tmp_path / "clips.csv").write_text(text)
    return read_dataset(tmp_path / "clips.csv")


@pytest.mark.parametrize("other", ["a.mp4", "./x/../a.mp4", "copy.mp4", "link.mp4"])
def test_the_training_copy_is_left_out(tmp_path, other):
    (tmp_path / "a.mp4").write_bytes(bytes(100_000))
    (tmp_path / "near.mp4").write_bytes(bytes(99_999) + b"!")
    shutil.copy(tmp_path / "a.mp4", tmp_path / "copy.mp4")
    (tmp_path / "link.mp4").symlink_to("a.mp4")
    dataset = read(tmp_path, f"video,label,split\na.mp4,x,test\n{other},x,train\nnear.mp4,x,train")
    assert [clip.group for clip in dataset.clips] == ["a.mp4", "near.mp4"]
    [(left_out, reason)] = dataset.left_out.items()
    assert dataset.clips[0].id in reason and left_out in dataset.notes[0]


def test_a_copied_folder_of_frames(tmp_path):
    for folder, last in (("train/a/1", "x"), ("train/a/2", "y"), ("test/a/3", "x")):
        (tmp_path / folder).mkdir(parents=True)
        for number, content in enumerate(["x", "x", last]):
            (tmp_path / folder / f"{number}.png").write_text(content)
    assert [clip.group for clip in read_dataset(tmp_path).clips] == ["test/a/3", "train/a/2"]


def test_parts_that_only_touch_are_kept_and_their_group_is_mentioned(tmp_path):
    dataset = read(tmp_path, "video,label,split,start,end\na.mp4,x,train,,5\na.mp4,x,test,5,")
    assert (len(dataset.clips), dataset.left_out) == (2, {})
    assert "both train and test" in dataset.notes[0]


def test_an_unlabelled_clip_changes_nothing_about_training(tmp_path):
    dataset = read(tmp_path, "video,label,split,group\nb.mp4,x,train,g\nb.mp4,,test,a")
    assert ([clip.group for clip in dataset.clips], dataset.notes) == (["g", "a"], [])


def overlap(a, b):
    one, two = a.source, b.source
    return one.video == two.video and one.start < two.end and two.start < one.end


@pytest.mark.parametrize("splits", [[None], ["train", "train", "test"]])
@pytest.mark.parametrize("seed", range(10))
def test_against_brute_force(seed, splits):
    rng = random.Random(seed)
    clips = []
    for number in range(30):
        start = rng.randrange(60)
        source = Source(f"/none/{rng.randrange(3)}.mp4", start=start, end=start + rng.randint(1, 9))
        clips.append(Clip(str(number), source, f"g{rng.randrange(40)}", "x", rng.choice(splits)))
    kept, left_out = separate(clips, [])
    tests = [clip for clip in clips if clip.split == "test"]
    leaking = [c for c in clips if c.split == "train" and any(overlap(c, test) for test in tests)]
    assert set(left_out) == {clip.id for clip in leaking}
    rest = [clip for clip in clips if clip not in leaking]
    groups = {clip.id: clip.group for clip in rest}
    for a, b in combinations(rest, 2):
        if overlap(a, b):
            new, old = sorted([groups[a.id], groups[b.id]])
            groups = {name: new if group == old else group for name, group in groups.items()}
    assert {clip.id: clip.group for clip in kept} == groups
