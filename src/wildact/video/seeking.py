"""Finds a keyframe deep in a file, and its frame number, without decoding what lies before."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wildact.dataset.signature import file_state
from wildact.video.container import open_container
from wildact.video.decoding import Losses, packets, stream_of
from wildact.video.shelves import frames_of
from wildact.video.views import Keyframe, Track

_CHECKED_FRAMES = 12


def keyframes(path: str, track: Track) -> tuple[NDArray, NDArray]:
    return _keyframes(path, track, ascii(file_state(path)))


def keyframe_before(path: str, track: Track, pts: float) -> Keyframe | None:
    numbers, stamps = keyframes(path, track)
    position = np.searchsorted(stamps, pts, side="right") - 1
    return Keyframe(int(numbers[position]), int(stamps[position])) if position >= 0 else None


@lru_cache(maxsize=8)
def _keyframes(path: str, track: Track, _version: str) -> tuple[NDArray, NDArray]:
    """The numbers and timestamps of all keyframes, kept for the next clip from the same file.

    A frame's number is its packet's rank by timestamp. That is checked on the first frames, and
    a file where it fails (two packets to a frame, or timestamps that repeat) offers no keyframes.
    """
    first = frames_of(path, track, None, range(_CHECKED_FRAMES))
    head = [frame.best_effort_timestamp for frame in first]
    stamps, keys = _packet_stamps(path, track)
    if head and head[0] is not None:
        stamps, keys = np.sort(stamps[stamps >= head[0]]), keys[keys >= head[0]]
        in_order = (np.diff(stamps) > 0).all() and (np.diff(keys) > 0).all()
        if in_order and stamps[: len(head)].tolist() == head:
            return np.searchsorted(stamps, keys), keys
    return np.empty(0), np.empty(0)


def _packet_stamps(path: str, track: Track) -> tuple[NDArray, NDArray]:
    """The timestamps of all packets that are shown, and of the keyframes among them."""
    with open_container(path) as container:
        found = packets(container, stream_of(container, track), Losses())
        rows = ((p.pts, p.dts, p.is_keyframe) for p in found if not p.is_discard)
        shown, decoded, is_key = np.fromiter(rows, (float, 3)).T
    # AVI and MPEG files state only when a packet is decoded, and FFmpeg times their frames by that.
    stamps = decoded if np.isnan(shown).any() else shown
    if np.isnan(stamps).any():
        return np.empty(0), np.empty(0)
    return stamps, stamps[is_key > 0]
