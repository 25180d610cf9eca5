"""Reads a folder of frames, or a stack of them in one file, as if it were a video."""

import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from wildact.core.errors import ClipRejected
from wildact.dataset.media import PICTURE_FORMATS, is_stack
from wildact.dataset.series import frame_files
from wildact.video.levels import SAMPLES, Levels, find_levels
from wildact.video.limits import MAX_PIXELS, check_size

_DESCRIPTION_TAG = 270


class Stills:
    """The pictures, upright. One that cannot be read repeats the one before it."""

    def __init__(self, path: str) -> None:
        Path(path).stat()
        self._files = frame_files(path)
        self.damaged, self.count = 0, len(self._files)
        if not self._files:
            raise ClipRejected("is a folder with no pictures in it")
        self._stack = is_stack(self._files[0])
        if self._stack and self._files != [path]:
            raise ClipRejected("holds stacks of pictures, and each is a clip: list them one by one")
        if self._stack:
            self.count = _pages(path)

    @cached_property
    def first(self) -> NDArray:
        for pixels in self._load(range(self.count)):
            if pixels is not None:
                return pixels
        raise ClipRejected("has no picture that can be read")

    def pictures(self, numbers: Iterable[int]) -> Iterator[av.VideoFrame]:
        previous = None
        for pixels in self._load(numbers):
            if pixels is None:
                self.damaged += 1
                pixels = self.first if previous is None else previous
            previous = pixels
            if pixels.dtype != np.uint8:
                pixels = self._levels.apply(pixels)
            yield av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "rgb24")

    @cached_property
    def _levels(self) -> Levels:
        samples = self._load(range(0, self.count, self.count // SAMPLES + 1))
        return find_levels([self.first, *(pixels for pixels in samples if pixels is not None)])

    def _load(self, numbers: Iterable[int]) -> Iterator[NDArray | None]:
        """(H, W) or (H, W, 3), or None where the picture is damaged."""
        if self._stack:
            with Image.open(self._files[0], formats=PICTURE_FORMATS) as stack:
                yield from (_page(stack, number) for number in numbers)
        else:
            yield from (_picture(self._files[number]) for number in numbers)


def _picture(file: str) -> NDArray | None:
    with _forgiving_damage():
        if Path(file).is_file():
            with Image.open(file, formats=PICTURE_FORMATS) as image:
                return _page(image, 0)
    return None


def _page(image: Image.Image, number: int) -> NDArray | None:
    with _forgiving_damage():
        image.seek(number)
        check_size(*image.size)
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode in ("L", "RGB") or image.mode.startswith("I"):
            return np.asarray(image)
        if image.mode == "F":
            return np.nan_to_num(np.asarray(image), posinf=0, neginf=0)
        return np.asarray(image.convert("RGB"))
    return None


def _pages(path: str) -> int:
    with _forgiving_damage(), Image.open(path, formats=PICTURE_FORMATS) as image:
        count = getattr(image, "n_frames", 1)
        description = str(getattr(image, "tag_v2", {}).get(_DESCRIPTION_TAG, ""))
        stated = re.findall(r'\b(images|channels|slices|frames|Size[CZT])="?(\d+)', description)
        sizes = {name: int(size) for name, size in stated if int(size) > 1}
        in_colour = image.mode == "RGB" and sizes.pop("SizeC", 0)
        if len(sizes.keys() - {"images"}) > 1 or ("channels" in sizes and not in_colour):
            raise ClipRejected("has channels or slices between its frames: save one series")
        if sizes.get("images", 0) > count:
            raise ClipRejected(
                f"states {sizes['images']} pictures and lists {count}: it is cut short, or is "
                "ImageJ's form for over 4 GB. Save it as AVI or BigTIFF"
            )
        return count
    raise ClipRejected("is a stack of pictures that is cut short or damaged")


@contextmanager
def _forgiving_damage() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise ClipRejected(f"has a picture above the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        # These are Pillow's words for "damaged". An error with a number is the system's.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
