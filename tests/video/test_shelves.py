import cv2
import numpy as np
import pytest
from support.videos import footage_of, scene, write_video

from wildact.video import decoding, shelves
from wildact.video.frames import read_frames
from wildact.video.viewport import viewport


@pytest.fixture
def decoded(monkeypatch):
    """One entry for each frame that is decoded."""
    frames, seen = decoding._frames, []

    def counted(*arguments):
        for frame in frames(*arguments):
            seen.append(frame.pts)
            yield frame

    monkeypatch.setattr(decoding, "_frames", counted)
    return seen


def pictures(footage, pixels, **options):
    view = viewport(footage.extent, pixels)
    return np.array([frame.left for frame in read_frames(footage, view, **options)])


def turned(stream):
    stream.set_display_rotation(90)


@pytest.mark.parametrize("size", [(96, 64), (1280, 720)])
def test_an_inspected_clip_is_not_decoded_again(tmp_path, decoded, size):
    footage = footage_of(write_video(tmp_path / "a.mp4", scene(8, *size)))
    decoded.clear()
    assert len(pictures(footage, 6000)) == 2 * len(pictures(footage, 900, fps=7.5, colour=True))
    assert not decoded


def test_a_chunk_is_decoded_once_for_readers_of_any_rate(tmp_path, decoded):
    path = write_video(tmp_path / "a.mp4", scene(90), options={"g": "10"})
    chunk = footage_of(path).part(range(35, 80))
    shelves._shelves.clear()
    sparse = pictures(chunk, 6000, fps=1)
    decoded.clear()
    assert np.array_equal(pictures(chunk, 6000)[::15], sparse[:3])
    assert not decoded


@pytest.mark.parametrize("pixels", [20_000, 500_000])
@pytest.mark.parametrize("fields", [{}, {"layout": "half-side-by-side"}])
def test_what_is_kept_changes_no_picture(tmp_path, monkeypatch, pixels, fields):
    footage = footage_of(write_video(tmp_path / "a.mp4", scene(4, 1280, 720)), **fields)
    kept = pictures(footage, pixels, colour=True)
    shelves._shelves.clear()
    monkeypatch.setattr(shelves, "MOST_BYTES", 1000)
    assert np.array_equal(pictures(footage, pixels, colour=True), kept)
    assert not any(shelf.bytes for shelf in shelves._shelves.values())


@pytest.mark.parametrize(
    "encoding", [{}, {"pix_fmt": "yuv420p10le"}, {"pix_fmt": "yuvj420p"}, {"prepare": turned}]
)
def test_a_reduced_picture_is_the_whole_one_scaled_down(tmp_path, encoding):
    frames = [cv2.resize(frame, (1920, 1080)) for frame in scene(2, 192, 108)]
    footage = footage_of(
        write_video(tmp_path / "a.mp4", frames, **encoding), crop=(90, 50, 900, 900)
    )
    whole, small = (pictures(footage, side**2, colour=True)[0] for side in (900, 180))
    scaled = cv2.resize(whole, (180, 180), interpolation=cv2.INTER_AREA)
    assert np.abs(small.astype(int) - scaled).mean() < 2


def test_a_replaced_file_is_not_read_from_the_shelf(tmp_path):
    footage = footage_of(write_video(tmp_path / "a.mp4", scene(6)))
    before = pictures(footage, 6000)
    write_video(tmp_path / "a.mp4", scene(6, seed=5))
    assert not np.array_equal(pictures(footage, 6000), before)
