import numpy as np
import pytest
from support.videos import footage_of, pictures_of, scene, write_frames, write_video

from wildact.core.features import Extent
from wildact.video import container, decoding, writing
from wildact.video.frames import read_frames
from wildact.video.viewport import viewport


def numbered(count):
    """Frames that show their own number, as ten black or white stripes."""
    bits = (np.arange(count)[:, None] >> np.arange(10)) & 1
    return (40 + 170 * bits).astype(np.uint8).repeat(8, axis=1)[:, None].repeat(16, axis=1)


def read(footage, **options):
    return list(read_frames(footage, viewport(footage.extent, 10**6, enlarge=False), **options))


def shown(frames):
    return [int((frame.left[8, 4::8] > 128) @ (1 << np.arange(10))) for frame in frames]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize(
    ("rate", "expected"),
    [(60, range(0, 24, 4)), (30000 / 1001, range(0, 24, 2)), (15, range(24)), (10, range(24))],
)
def test_a_rate_takes_the_nearest_frames_and_none_twice(tmp_path, name, rate, expected):
    frames = read(footage_of(write_video(tmp_path / name, numbered(24), rate)), fps=15)
    assert shown(frames) == [frame.index for frame in frames] == list(expected)
    np.testing.assert_allclose([frame.time for frame in frames], np.array(expected) / rate)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_rate_that_starts_late(tmp_path, name):
    times = np.r_[np.arange(12) / 60, 0.2 + np.arange(6) / 15]
    footage = footage_of(write_video(tmp_path / name, numbered(18), 60, times=times + 3))
    np.testing.assert_allclose(footage.times, times, atol=1e-3)
    assert shown(read(footage, fps=15)) == [0, 4, 8, *range(12, 18)]


def test_an_even_rate_blends_neighbours(tmp_path):
    ramp = np.arange(5, dtype=np.uint8)[:, None, None] * 30 + np.full((16, 16), 40, np.uint8)
    frames = read(footage_of(write_frames(tmp_path, ramp), fps=10), fps=15, even=True)
    assert [int(frame.left[0, 0]) for frame in frames] == list(range(40, 161, 20))
    assert [frame.index for frame in frames] == [0, 1, 1, 2, 3, 3, 4]
    np.testing.assert_allclose([frame.time for frame in frames], np.arange(7) / 15)


def test_fps_gives_slow_motion_its_true_times(tmp_path):
    footage = footage_of(write_video(tmp_path / "a.mp4", numbered(60), 30), fps=120, start=1)
    np.testing.assert_allclose(footage.times, np.arange(30) / 120)
    assert shown(read(footage, fps=15)) == [30, 38, 46, 54]


def test_start_and_end_in_a_folder(tmp_path):
    footage = footage_of(write_frames(tmp_path, numbered(12)), fps=10, start=0.3, end=0.7)
    assert shown(read(footage)) == footage.frames.tolist() == [3, 4, 5, 6]


@pytest.fixture
def decoded(monkeypatch):
    """Collects one entry for each frame that is decoded."""
    seen, frames = [], decoding._frames
    monkeypatch.setattr(decoding, "_frames", lambda *a: (seen.append(1) or f for f in frames(*a)))
    return seen


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.mp4", {"options": {"g": "25"}}),
        ("a.mp4", {"options": {"g": "25", "x264-params": "open-gop=1:b-adapt=0:scenecut=0"}}),
        ("a.mkv", {"options": {"g": "25"}}),
        ("a.ts", {"options": {"g": "25"}}),
        ("a.mpg", {"codec": "mpeg2video", "options": {"bf": "2"}}),
        ("a.webm", {"codec": "libvpx", "options": {"g": "25"}}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.avi", {"codec": "mpeg4", "options": {"bf": "2"}}),
        ("a.avi", {"options": {"g": "25"}}),
    ],
)
def test_a_part_deep_in_a_file_keeps_its_true_numbers_at_little_cost(
    tmp_path, decoded, name, encoding
):
    path = write_video(tmp_path / name, numbered(1000), 25, **encoding)
    for start in (21, 30.48):
        footage = footage_of(path, start=start, end=start + 0.4)
        expected = list(range(round(start * 25), round(start * 25) + 10))
        assert shown(read(footage)) == footage.frames.tolist() == expected
        assert footage.times[0] == 0
    assert len(decoded) < 600
    whole = footage_of(path)
    decoded.clear()
    assert shown(read(whole, only=[999, 3, 500, 501, 3])) == [3, 500, 501, 999]
    assert len(decoded) < 400


def test_a_stream_without_timestamps_is_counted_from_its_start(tmp_path):
    footage = footage_of(write_video(tmp_path / "a.h264", numbered(100), 25), start=3, end=3.2)
    assert shown(read(footage)) == footage.frames.tolist() == list(range(75, 80))


def test_a_recording_that_begins_between_keyframes(tmp_path):
    path = write_video(tmp_path / "a.ts", numbered(300), 25, options={"g": "25"})
    path.write_bytes(path.read_bytes()[188 * 20 :])
    whole, part = shown(read(footage_of(path))), footage_of(path, start=6, end=7)
    assert whole[0] > 0
    assert shown(read(part)) == [whole[number] for number in part.frames] == whole[150:175]


def test_shrinking_averages_over_areas(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (1, 512, 768), dtype=np.uint8)
    footage = footage_of(write_frames(tmp_path, noise))
    [frame] = read_frames(footage, viewport(footage.extent, 48 * 32))
    assert np.abs(frame.left - noise[0].reshape(32, 16, 48, 16).mean(axis=(1, 3))).max() < 1.5
    assert frame.left.flags.c_contiguous and frame.left.flags.writeable


def test_a_viewport_maps_points_and_boxes_both_ways():
    view = viewport(Extent(10, 20, 400, 200, 0, 9), 100 * 50)
    assert (view.width, view.height) == (100, 50)
    assert view.to_source(0, 0) == (11.5, 21.5)
    assert view.from_source(11.5, 21.5) == (0, 0)
    assert view.boxes_to_source([[0, 0, 100, 50]]).tolist() == [[10, 20, 400, 200]]
    assert view.boxes_from_source([10, 20, 400, 200]).tolist() == [0, 0, 100, 50]
    assert viewport(view.extent, 10**6, enlarge=False).width == 400


def test_written_video_reads_back(tmp_path):
    frames = scene(6, 191, 127)
    writing.write_video(tmp_path / "a.mp4", iter(frames), 30000 / 1001, crf=10)
    footage = footage_of(tmp_path / "a.mp4")
    np.testing.assert_allclose(footage.times, np.arange(6) * 1001 / 30000)
    difference = pictures_of(footage, colour=True)[:, :127, :191].astype(int) - frames
    assert np.abs(difference).mean() < 5 and abs(difference.mean()) < 1.5


def test_a_failed_write_leaves_no_file(tmp_path):
    def frames():
        yield from scene(3)
        raise RuntimeError

    with pytest.raises(RuntimeError):
        writing.write_video(tmp_path / "a.mp4", frames(), 15)
    assert not list(tmp_path.iterdir())


def test_a_long_mp4_is_opened_once_and_read_alike(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", scene(90), options={"g": "10"})
    parts = [{}, {"start": 4, "end": 5}, {"start": 2.2}, {"end": 1}, {}]
    fresh = [pictures_of(footage_of(path, **part)) for part in parts]
    opened, open_ = [], container._open
    monkeypatch.setattr(container, "_LONG_INDEX_FRAMES", 1)
    monkeypatch.setattr(container, "_open", lambda *given: opened.append(1) or open_(*given))
    for part, expected in zip(parts, fresh, strict=True):
        np.testing.assert_array_equal(pictures_of(footage_of(path, **part)), expected)
    assert len(opened) == 2
    write_video(path, scene(12))
    assert len(footage_of(path).frames) == 12
