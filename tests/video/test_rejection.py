import errno
import os
import socket

import av
import numpy as np
import pytest
from support.videos import footage_of, pictures_of, scene, write_frames, write_video

from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.video.glance import glance

SCENE = scene(45)


def assert_rejected(path, cause, **fields):
    with pytest.raises(ClipRejected, match=cause) as caught:
        footage_of(path, **fields)
    assert str(caught.value).startswith(path.name)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "is missing"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("<html>Not found</html>\n" * 99), "is not a video"),
        (lambda path: path.mkdir(), "no pictures"),
        (lambda path: os.mkfifo(path), "not an ordinary file"),
        (lambda path: path.symlink_to(path), "cannot be read"),
    ],
)
def test_what_is_no_video(tmp_path, make, cause):
    make(tmp_path / "a.mp4")
    assert_rejected(tmp_path / "a.mp4", cause)
    assert glance(Source(str(tmp_path / "a.mp4"))).stereo is None


def test_a_missing_right_view_is_named(tmp_path):
    with pytest.raises(ClipRejected, match=r"^r\.mp4 is missing"):
        footage_of(write_video(tmp_path / "l.mp4", SCENE[:2]), tmp_path / "r.mp4")


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.wav", "pcm_s16le")])
def test_audio_only(tmp_path, name, codec):
    with av.open(str(tmp_path / name), "w") as container:
        sound = container.add_stream(codec, 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*sound.encode(silence), *sound.encode()])
    assert_rejected(tmp_path / name, "audio only")


@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize("share", [0.5, 0.8])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"muxer": {"movflags": "+faststart"}}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.webm", {"codec": "libvpx"}),
        ("a.flv", {}),
    ],
)
def test_a_file_that_is_cut_short(tmp_path, name, encoding, share, zeros):
    path = write_video(tmp_path / name, SCENE, **encoding)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))].ljust(zeros * len(data), b"\0"))
    assert_rejected(path, "cut short")


def test_the_part_before_a_cut_can_be_used(tmp_path):
    path = write_video(tmp_path / "a.mkv", SCENE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    assert len(footage_of(path, end=1).frames) == 15


def test_times_beyond_the_end(tmp_path):
    path = write_video(tmp_path / "a.mp4", SCENE)
    assert len(footage_of(path, start=2, end=99).frames) == 15
    assert_rejected(path, "no frame between", start=50)


def damage(path, numbers):
    with av.open(str(path)) as container:
        packets = [(packet.pos, packet.size) for packet in container.demux()]
    data = bytearray(path.read_bytes())
    for position, size in (packets[number] for number in numbers):
        data[position + size // 2 : position + size] = bytes(size - size // 2)
    path.write_bytes(data)


def test_a_few_damaged_frames_are_counted_and_many_reject(tmp_path):
    path = write_video(tmp_path / "a.avi", SCENE, codec="mpeg4")
    damage(path, [5, 20])
    footage = footage_of(path)
    assert (footage.damaged_frames, len(pictures_of(footage))) == (2, 45)
    damage(path, range(1, 45))
    assert_rejected(path, "is damaged")


@pytest.mark.parametrize(("table", "offset"), [(b"stts", 8), (b"stsz", 56)])
def test_an_index_that_asks_for_impossible_memory(tmp_path, table, offset):
    path = write_video(tmp_path / "a.mp4", SCENE)
    data = bytearray(path.read_bytes())
    data[data.rindex(table) + offset] = 0x20
    path.write_bytes(data)
    assert_rejected(path, "damaged|cut short")


def test_a_damaged_picture_repeats_the_one_before(tmp_path):
    write_frames(tmp_path, SCENE[:12])
    (tmp_path / "4.png").write_bytes((tmp_path / "4.png").read_bytes()[:900])
    footage = footage_of(tmp_path)
    assert footage.damaged_frames == 1
    assert (pictures_of(footage, colour=True) == SCENE[[0, 1, 2, 2, *range(4, 12)]]).all()


def test_a_file_that_changes_after_it_was_checked(tmp_path):
    footage = footage_of(write_video(tmp_path / "a.mp4", SCENE))
    write_video(tmp_path / "a.mp4", SCENE[:5])
    with pytest.raises(ClipRejected, match="has changed"):
        pictures_of(footage)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_frames_beyond_the_limit(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W16000 H9000 F25:1 Cmono\nFRAME\n" + bytes(99))
    assert_rejected(tmp_path / "a.y4m", "16000x9000, and the limit")
    (tmp_path / "a.pgm").write_bytes(b"P5 16000 9000 255\n" + bytes(99))
    assert_rejected(tmp_path / "a.pgm", "limit")


def test_length_beyond_the_limit(tmp_path):
    path = write_video(tmp_path / "a.mkv", SCENE[:14], times=np.arange(14) * 4 * 3600)
    assert_rejected(path, "limit of 48 hours")


@pytest.mark.parametrize(
    "fault",
    [MemoryError(), av.error.MemoryError(errno.ENOMEM, "full"), av.error.OSError(errno.EMFILE, "")],
)
def test_the_machines_faults_are_not_the_clips(tmp_path, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    video, folder = write_video(tmp_path / "a.mp4", SCENE[:2]), write_frames(tmp_path, SCENE[:2])
    monkeypatch.setattr(av, "open", fail)
    monkeypatch.setattr("PIL.Image.open", fail)
    for path in (video, folder):
        with pytest.raises(type(fault)):
            footage_of(path)


PLAYLISTS = {
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{target}\n#EXT-X-ENDLIST\n",
    "concat": "ffconcat version 1.0\nfile '{target}'\n",
}


@pytest.mark.parametrize("name", ["a.m3u8", "a.mp4"])
@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_reaches_no_address_and_no_other_file(tmp_path, kind, name):
    write_video(tmp_path / "other.ts", SCENE)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"
        for target in (address, "other.ts"):
            (tmp_path / name).write_text(PLAYLISTS[kind].format(target=target))
            assert_rejected(tmp_path / name, "is not a video")
        with pytest.raises(ClipRejected, match="is missing"):
            footage_of(address)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
