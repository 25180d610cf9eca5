"""Recordings as laboratories have them."""

import errno
import io
import uuid
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from support.videos import (
    add_stream,
    encode,
    footage_of,
    pictures_of,
    scene,
    write_frames,
    write_video,
)

from wildact.core.clip import Clip, Source
from wildact.core.errors import ClipRejected
from wildact.dataset.doubts import doubts
from wildact.dataset.series import frame_files
from wildact.video import container, decoding
from wildact.video.glance import glance

SCENE = scene(30)
GREY = np.array([np.asarray(Image.fromarray(frame).convert("L")) for frame in SCENE])
THERMAL = GREY.astype(np.uint16) * 6 + 29315


def likeness(footage, expected=GREY):
    pictures = pictures_of(footage)
    assert pictures.shape == expected.shape and np.ptp(pictures) > 100
    return np.corrcoef(pictures.ravel(), expected.ravel())[0, 1]


def notes_on(path, **fields):
    source = Source(str(path), **fields)
    return " ".join(doubts({Clip("a", source, "a"): glance(source)}, (), 15))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_pause_keeps_its_length_on_the_players_clock(tmp_path, name):
    times = np.arange(30) / 15 + 89 * (np.arange(30) >= 15)
    path = write_video(tmp_path / name, SCENE, times=times, options={"g": "5"})
    whole = footage_of(path)
    np.testing.assert_allclose(whole.shown, times, atol=2e-3)
    np.testing.assert_allclose(whole.times, np.arange(30) / 15, atol=3e-3)
    assert footage_of(path, end=60).frames.tolist() == [*range(15)]
    assert footage_of(path, start=50, end=90.4).frames.tolist() == [*range(15, 21)]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_picture_that_starts_after_the_sound(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as file:
        video, sound = add_stream(file, (96, 64)), file.add_stream("aac", 8000, layout="mono")
        video.codec_context.time_base = Fraction(1, 6000)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 40000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        file.mux([*sound.encode(silence), *sound.encode()])
        encode(file, video, SCENE, times=3 + np.arange(30) / 15)
    first = footage_of(tmp_path / name, start=3.5, end=4.5).frames[0]
    # The sound's own delay may move the player's zero by two frames.
    assert 5 <= first <= 8 and len(footage_of(tmp_path / name).frames) == 30


def test_a_stream_that_states_no_length_is_cut_short_if_its_end_or_bytes_show_it(tmp_path):
    path = write_video(tmp_path / "a.ts", SCENE)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2 // 188 * 188])
    with pytest.raises(ClipRejected, match=r"is cut short.*`end` is 2\.5"):
        footage_of(path, end=2.5)
    path.write_bytes(data[: len(data) // 2 // 188 * 188 + 50])
    with pytest.raises(ClipRejected, match="is cut short"):
        footage_of(path)
    assert len(footage_of(path, end=0.2).frames) == 3


def test_a_guessed_rate_and_an_impossible_end_get_a_note(tmp_path):
    bare = write_video(tmp_path / "a.mjpeg", SCENE, codec="mjpeg", pix_fmt="yuvj420p")
    assert "no frame rate, and are taken at 25" in notes_on(bare)
    assert notes_on(bare, fps=10) == ""
    assert footage_of(bare, fps=10, start=1, end=2).frames.tolist() == [*range(10, 20)]
    assert "taken at 15" in notes_on(write_frames(tmp_path / "frames", SCENE))
    assert notes_on(path := write_video(tmp_path / "a.mp4", SCENE), end=2.5) == ""
    assert "beyond the end of the file" in notes_on(path, end=60)


def write_stack(path, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


@pytest.mark.parametrize("frames", [GREY, THERMAL, SCENE])
@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_a_stack_is_a_clip(tmp_path, frames, compression):
    path = write_stack(tmp_path / "a.tif", frames, compression=compression)
    assert likeness(footage_of(path)) > 0.99
    assert likeness(footage_of(path, fps=10, start=2), GREY[20:]) > 0.99


@pytest.mark.parametrize(
    ("pages", "description", "cause"),
    [
        (30, "ImageJ=1.54\nimages=30\nchannels=2\nframes=15\n", "channels or slices"),
        (30, '<OME><Pixels SizeC="1" SizeZ="3" SizeT="10"/></OME>', "channels or slices"),
        (1, "ImageJ=1.54\nimages=900\n", "states 900 pictures"),
    ],
)
def test_a_stack_that_is_not_one_plain_series(tmp_path, pages, description, cause):
    with pytest.raises(ClipRejected, match=cause):
        footage_of(write_stack(tmp_path / "a.tif", GREY[:pages], description=description))


def test_a_folder_of_stacks_is_not_one_clip(tmp_path):
    for number in range(2):
        write_stack(tmp_path / f"{number}.tif", GREY)
    with pytest.raises(ClipRejected, match="each is a clip"):
        footage_of(tmp_path)


@pytest.mark.parametrize(
    ("names", "litter"),
    [
        ("0.125 0.25 0.5 1.0 9.75 10.5", ""),
        ("v1.8 v1.9 v1.10 v1.11", ""),
        ("t_-2 t_-1 t_0 t_1", ""),
        ("a-1 a-2 a-10", "cover"),
        ("12-59-59-900 13-00-00-050 13-00-00-200", ""),
        ("31-12-2025_0007 01-01-2026_0008 01-01-2026_0009", ""),
        ("img_1 img_2", "flow_x_1 flow_x_2 flow_y_1 flow_y_2"),
        ("flow_x_1 flow_x_2", ""),
    ],
)
def test_frames_come_in_their_true_order(tmp_path, names, litter):
    for name in [*names.split(), *litter.split()]:
        (tmp_path / f"{name}.png").touch()
    assert frame_files(str(tmp_path)) == [f"{tmp_path}/{name}.png" for name in names.split()]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("l1.png l2.png r1.png r2.png", "more than one series"),
        ("cam0_1.png cam0_2.png cam1_1.png cam1_2.png", "more than one series"),
        ("t1_c1.tif t1_c2.tif t2_c1.tif t2_c2.tif", "more than one series"),
        ("1.png 1.jpg 2.png 2.jpg", "two pictures of one frame"),
        ("IMG_9998.jpg IMG_9999.jpg IMG_0001.jpg IMG_0002.jpg", "start again from zero"),
        ("31-12-2025_235959.png 01-01-2026_000000.png", "do not start with the year"),
    ],
)
def test_an_order_that_cannot_be_told_is_refused(tmp_path, names, cause):
    for name in names.split():
        (tmp_path / name).touch()
    with pytest.raises(ClipRejected, match=cause):
        frame_files(str(tmp_path))


def write_deep_video(path, frames):
    with av.open(str(path), "w") as file:
        stream = add_stream(file, (96, 64), codec="ffv1", pix_fmt="gray16le")
        for pixels in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray16le")))
        file.mux(stream.encode())
    return path


@pytest.mark.parametrize("frames", [THERMAL, GREY.astype(np.uint16) << 4])
def test_a_sensor_that_uses_little_of_its_range_in_frames_and_video(tmp_path, frames):
    frames = frames.copy()
    frames[:, 5, 5] = 0  # a dead pixel
    for path in (
        write_frames(tmp_path / "a", frames, ".tif"),
        write_deep_video(tmp_path / "a.mkv", frames),
    ):
        assert not footage_of(path).blank and likeness(footage_of(path)) > 0.98


def test_temperatures_in_degrees(tmp_path):
    assert likeness(footage_of(write_frames(tmp_path, 20 + GREY / np.float32(15), ".tif"))) > 0.99


def test_a_deep_sensors_noise_is_still_blank(tmp_path):
    noise = np.random.default_rng(0).integers(30000, 30004, GREY.shape).astype(np.uint16)
    assert footage_of(write_deep_video(tmp_path / "a.mkv", noise)).blank


@pytest.mark.parametrize("coding", [{}, {"codec": "mjpeg", "pix_fmt": "yuvj420p"}])
@pytest.mark.parametrize("titles", [("DEPTH", "IR"), ("", "")])
def test_a_depth_cameras_colour_track_is_read(tmp_path, titles, coding):
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        others = [add_stream(file, (128, 96), codec="ffv1", pix_fmt="gray16le") for _ in titles]
        for stream, title in zip(others, titles, strict=True):
            stream.metadata["title"] = title
        colour = add_stream(file, (96, 64), **coding)
        for stream in others:
            encode(file, stream, scene(30, 128, 96, seed=4))
        encode(file, colour, SCENE)
    footage = footage_of(tmp_path / "a.mkv")
    assert not footage.stereo and likeness(footage) > 0.99


def test_a_format_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "a.seq").write_bytes(b"\xed\xfe\0\0" + "Norpix seq".encode("utf-16le") + bytes(999))
    with pytest.raises(ClipRejected, match="Norpix"):
        footage_of(tmp_path / "a.seq")


def test_spherical_video_is_refused(tmp_path):
    data = bytearray(write_video(tmp_path / "a.mp4", SCENE).read_bytes())
    fields = {"Spherical": "true", "Stitched": "true", "ProjectionType": "equirectangular"}
    fields["StitchingSoftware"] = "any"
    text = "".join(f"<GSpherical:{key}>{value}</GSpherical:{key}>" for key, value in fields.items())
    box = b"uuid" + uuid.UUID("ffcc8263-f855-4a93-8814-587a02521fdd").bytes + text.encode()
    starts = [data.rindex(kind) - 4 for kind in (b"moov", b"trak")]
    sizes = [int.from_bytes(data[start : start + 4]) for start in starts]
    data[starts[1] + sizes[1] : starts[1] + sizes[1]] = (len(box) + 4).to_bytes(4) + box
    for start, size in zip(starts, sizes, strict=True):
        data[start : start + 4] = (size + len(box) + 4).to_bytes(4)
    (tmp_path / "a.mp4").write_bytes(data)
    with pytest.raises(ClipRejected, match="equirectangular"):
        footage_of(tmp_path / "a.mp4")


@pytest.mark.parametrize("code", [errno.EIO, errno.ESTALE])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_read_that_fails_midway_is_no_verdict_on_the_file(tmp_path, monkeypatch, name, code):
    path = write_video(
        tmp_path / name, np.random.default_rng(0).integers(256, size=(40, 96, 96, 3), dtype="u1")
    )
    middle = path.stat().st_size // 2

    def read(file, size):
        if file.tell() <= middle < file.tell() + size:
            raise OSError(code, "the drive failed")
        return io.FileIO.read(file, size)

    monkeypatch.setattr(container._File, "read", read)
    with pytest.raises(OSError, match="the drive failed"):
        footage_of(path)


def test_a_decoder_that_fails_for_lack_of_memory_is_no_verdict_on_the_file(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", SCENE)
    # Such a decoder calls its packets invalid, and so does one that is given these.
    monkeypatch.setattr(decoding, "packets", lambda *_: iter([av.Packet(b"\1" * 99)] * 9))
    with pytest.raises(ClipRejected, match="damaged"):
        footage_of(path)
    monkeypatch.setattr("wildact.video.faults._DECODER_BYTES_A_PIXEL", 2**45)
    with pytest.raises(MemoryError):
        footage_of(path)
