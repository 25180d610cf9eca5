"""Reads a folder of frames as if it were a video."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from wildact.core.errors import ClipRejected
from wildact.dataset.media import frame_files
from wildact.video.faults import raise_if_machine_fault
from wildact.video.limits import MAX_PIXELS, check_size

# Pillow goes by content, not by name, and would hand PostScript to Ghostscript.
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP", "JPEG2000")
_SENSOR_WHITES = (2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1)


class Stills:
    """The pictures of a folder, upright. One that cannot be read repeats the one before it."""

    def __init__(self, path: str) -> None:
        Path(path).stat()
        self.files = frame_files(path)
        self.damaged = 0
        if not self.files:
            raise ClipRejected("is a folder with no pictures in it")

    @cached_property
    def first(self) -> NDArray:
        for file in self.files:
            if (pixels := _load(file)) is not None:
                return pixels
        raise ClipRejected("has no picture that can be read")

    def pictures(self, numbers: Iterable[int]) -> Iterator[av.VideoFrame]:
        previous = None
        for number in numbers:
            pixels = _load(self.files[number])
            if pixels is None:
                self.damaged += 1
                pixels = self.first if previous is None else previous
            previous = pixels
            if pixels.dtype != np.uint8:
                pixels = np.clip(pixels * (255 / self._white) + 0.5, 0, 255).astype(np.uint8)
            yield av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "rgb24")

    @cached_property
    def _white(self) -> float:
        """Laboratory cameras put 10 to 14 bits in 16-bit files, which would look black."""
        samples = (_load(file) for file in self.files[:: len(self.files) // 8 + 1])
        peak = max((float(pixels.max()) for pixels in samples if pixels is not None), default=0)
        if self.first.dtype.kind == "f" and peak <= 1:
            return 1
        return next((white for white in _SENSOR_WHITES if peak <= white), max(peak, 2**16 - 1))


def _load(file: str) -> NDArray | None:
    """(H, W) or (H, W, 3), or None if the file is damaged."""
    try:
        if not Path(file).is_file():
            return None
        with Image.open(file, formats=_FORMATS) as image:
            check_size(*image.size)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode in ("L", "RGB") or image.mode.startswith("I"):
                return np.asarray(image)
            if image.mode == "F":
                return np.nan_to_num(np.asarray(image), posinf=0, neginf=0)
            return np.asarray(image.convert("RGB"))
    except Image.DecompressionBombError:
        raise ClipRejected(f"has a picture above the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:  # Pillow's words for "damaged"
        raise_if_machine_fault(error)
        return None
