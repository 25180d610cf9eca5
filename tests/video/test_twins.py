"""Each odd file must give the pictures and times of its clean twin."""

import os
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from support.videos import (
    add_stream,
    encode,
    footage_of,
    pictures_of,
    scene,
    texture,
    write_frames,
    write_video,
)

SCENE = scene()
GREY = np.array([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in SCENE])


def error(pictures, truth):
    assert pictures.shape == truth.shape
    return np.abs(pictures.astype(int) - truth).mean()


def assert_is_the_scene(footage, within=2):
    assert (footage.width, footage.height, footage.stereo) == (96, 64, False)
    assert (footage.damaged_frames, footage.blank) == (0, False)
    assert footage.frames.tolist() == list(range(12))
    np.testing.assert_allclose(footage.times, np.arange(12) / 15, atol=1e-4)
    assert error(pictures_of(footage), GREY) < within


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.mp4", {}),
        ("a.mkv", {}),
        ("a.mkv", {"muxer": {"live": "1"}}),
        ("a.mp4", {"muxer": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.flv", {}),
        ("a.ts", {}),
        ("a.avi", {}),
        ("a.h264", {}),
        ("a.avi", {"codec": "mpeg4", "options": {"bf": "2"}}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj422p"}),
        ("a.avi", {"codec": "rawvideo", "pix_fmt": "bgr24"}),
        ("a.wmv", {"codec": "wmv2"}),
        ("a.webm", {"codec": "libvpx"}),
        ("a.mov", {"codec": "prores_ks", "pix_fmt": "yuv422p10le"}),
        ("a.mp4", {"pix_fmt": "yuv420p10le"}),
        ("a.mp4", {"pix_fmt": "yuvj420p"}),
        ("a.mkv", {"codec": "ffv1", "pix_fmt": "gray16le"}),
        ("a.mkv", {"codec": "ffv1", "pix_fmt": "gray"}),
        ("a.mov", {"codec": "png", "pix_fmt": "rgba"}),
    ],
)
def test_containers_codecs_and_pixel_formats(tmp_path, name, encoding):
    assert_is_the_scene(footage_of(write_video(tmp_path / name, SCENE, **encoding)))


def test_colour_is_rgb(tmp_path):
    path = write_video(tmp_path / "a.mp4", SCENE, pix_fmt="yuv444p")
    assert error(pictures_of(footage_of(path), colour=True), SCENE) < 2.5


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_and_mirror_flags(tmp_path, degrees, mirrored):
    stored = np.rot90(SCENE[:, :, ::-1] if mirrored else SCENE, -degrees // 90, axes=(1, 2))
    path = write_video(
        tmp_path / "a.mp4", stored, prepare=lambda s: s.set_display_rotation(degrees, mirrored)
    )
    assert_is_the_scene(footage_of(path))


@pytest.mark.parametrize("degrees", [0, 90])
def test_pixels_that_are_not_square(tmp_path, degrees):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        stream.set_display_rotation(degrees)

    turned = np.rot90(SCENE, -degrees // 90, axes=(1, 2))
    size = turned.shape[2] * 3 // 4, turned.shape[1]
    stored = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in turned]
    assert_is_the_scene(footage_of(write_video(tmp_path / "a.mp4", stored, prepare=prepare)), 3)


def test_odd_sizes(tmp_path):
    path = write_video(tmp_path / "a.mp4", SCENE[:, :63, :95], pix_fmt="yuv444p")
    assert error(pictures_of(footage_of(path)), GREY[:, :63, :95]) < 2


def test_a_size_and_a_clock_that_change_in_mid_file(tmp_path):
    first = write_video(tmp_path / "1.ts", SCENE[:6], times=100 + np.arange(6) / 15)
    second = write_video(tmp_path / "2.ts", [cv2.resize(f, (192, 128)) for f in SCENE[6:]])
    (tmp_path / "a.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert_is_the_scene(footage_of(tmp_path / "a.ts"))


def test_interlacing_is_removed(tmp_path):
    fields = scene(24)
    woven = fields[::2].copy()
    woven[:, ::2] = fields[1::2, ::2]
    path = write_video(tmp_path / "a.mp4", woven, options={"x264-params": "bff=1"})
    pictures = pictures_of(footage_of(path))
    truth = pictures_of(footage_of(write_video(tmp_path / "clean.mp4", fields[::2])))
    combed = pictures_of(footage_of(write_video(tmp_path / "combed.mp4", woven)))
    assert error(pictures, truth) < 0.6 * error(combed, truth)
    assert error(pictures_of(footage_of(path), only=[5]), pictures[5:6]) == 0


def pq(nits):
    power = (nits / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    light = (nits / 1000) ** (1 / 1.2)
    logarithm = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
    return np.where(light <= 1 / 12, np.sqrt(3 * light), logarithm)


@pytest.mark.parametrize(("curve", "name"), [(pq, "smpte2084"), (hlg, "arib-std-b67")])
def test_hdr_looks_like_ordinary_video(tmp_path, curve, name):
    to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    nits = 203 * (SCENE / 255) ** 2.4 @ np.transpose(to_bt2020)
    codes = (65535 * curve(nits)).astype(np.uint16)
    options = {"x264-params": f"transfer={name}:colorprim=bt2020", "crf": "1"}
    path = write_video(tmp_path / "a.mp4", codes, pix_fmt="yuv444p10le", options=options)
    assert_is_the_scene(footage_of(path), within=3.5)  # grey is mapped from luma alone
    assert error(pictures_of(footage_of(path), colour=True), SCENE) < 2


def test_a_reserved_colour_matrix(tmp_path):
    path = write_video(tmp_path / "a.mp4", SCENE, options={"x264-params": "colormatrix=YCgCo"})
    assert pictures_of(footage_of(path), colour=True).shape == SCENE.shape


@pytest.mark.parametrize("count", [0, 5, 40, 2**30])
def test_a_wrong_frame_count_in_the_header(tmp_path, count):
    path = write_video(tmp_path / "a.avi", SCENE, codec="mpeg4")
    data = bytearray(path.read_bytes())
    for field in (data.index(b"avih") + 24, data.index(b"strh") + 40):
        data[field : field + 4] = count.to_bytes(4, "little")
    path.write_bytes(data + b"JUNK" + struct.pack("<I", 4000) + bytes(4000))
    assert_is_the_scene(footage_of(path))


def test_a_wrong_duration_in_a_whole_matroska_file(tmp_path):
    path = write_video(tmp_path / "a.mkv", SCENE)
    data = path.read_bytes().replace(struct.pack(">d", 800), struct.pack(">d", 9000))
    path.write_bytes(data.replace(b"00:00:00.8", b"00:00:09.0"))
    assert_is_the_scene(footage_of(path))


def test_frames_that_an_edit_list_hides(tmp_path):
    frames = np.concatenate([scene(5, seed=3), SCENE])
    assert_is_the_scene(
        footage_of(write_video(tmp_path / "a.mp4", frames, times=np.arange(-5, 12) / 15))
    )


def test_metadata_that_is_not_utf8(tmp_path):
    path = write_video(tmp_path / "a.avi", SCENE, prepare=lambda s: s.metadata.update(title="ABCD"))
    path.write_bytes(path.read_bytes().replace(b"ABCD", b"\xe9\xff\xfe\xe9"))
    assert_is_the_scene(footage_of(path))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_cover_art_and_longer_sound(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as container:
        cover = add_stream(container, (128, 128), codec="mjpeg", pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        video = add_stream(container, (96, 64))
        sound = container.add_stream("aac", 8000, layout="mono")
        encode(container, cover, [texture(128, 128, 5)])
        encode(container, video, SCENE)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 32000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*sound.encode(silence), *sound.encode()])
    assert_is_the_scene(footage_of(tmp_path / name))


@pytest.mark.parametrize(
    "name",
    [
        'it\'s "a" $(touch made) {clip} `id`;.mp4',
        "frame%03d.mp4",
        "concat:a|b.mp4",
        "-тест 試験.mp4",
        "no ending",
        "really mp4.avi",
    ],
)
def test_names_stay_text(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "a.mp4", SCENE).rename(tmp_path / name)
    assert_is_the_scene(footage_of(name))
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_name_in_no_encoding(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.mp4")
    try:
        write_video(tmp_path / "a.mp4", SCENE).rename(path)
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert_is_the_scene(footage_of(path))


@pytest.mark.parametrize("suffix", [".png", ".JPG", ".tif", ".bmp"])
def test_a_folder_of_frames_in_natural_order_among_litter(tmp_path, suffix):
    folder = write_frames(
        tmp_path / "100%d", SCENE, suffix, **{"quality": 95} if "J" in suffix else {}
    )
    for litter in ("Thumbs.db", f"._1{suffix}", ".DS_Store", "notes.txt"):
        (folder / litter).write_bytes(b"litter")
    assert_is_the_scene(footage_of(folder))


def test_pictures_turned_by_exif(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = np.rot90(SCENE, axes=(1, 2))
    assert_is_the_scene(footage_of(write_frames(tmp_path, stored, ".jpg", exif=exif, quality=95)))


@pytest.mark.parametrize(("suffix", "bits"), [(".png", 16), (".tif", 12), (".pgm", 16)])
def test_deep_pictures(tmp_path, suffix, bits):
    deep = GREY.astype(np.uint16) << bits - 8
    assert_is_the_scene(footage_of(write_frames(tmp_path, deep, suffix)))


def test_one_picture_is_a_clip_of_one_frame(tmp_path):
    footage = footage_of(write_frames(tmp_path, SCENE[:1]) / "1.png")
    assert error(pictures_of(footage, fps=15, even=True), GREY[:1]) < 1
