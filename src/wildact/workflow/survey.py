"""What planning needs to know about each clip, from file headers alone."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from wildact.core.clip import Clip, Source
from wildact.dataset.signature import signature
from wildact.workflow.folder import write_if_changed


@dataclass(frozen=True)
class Facts:
    """`stereo` is None for an unreadable file. The size is one view's; `frames` is a guess."""

    signature: str
    stereo: bool | None
    frames: int
    width: int
    height: int

    @property
    def pixels(self) -> int:
        return self.width * self.height


def frame_size(clip: Clip, facts: Facts) -> str:
    """Of the file's frames, with both views where they are packed at full size."""
    across, down = (1 + (clip.source.layout == name) for name in ("side-by-side", "top-bottom"))
    return f"{facts.width * across}x{facts.height * down}"


def survey(clips: Sequence[Clip], memo: Path | None = None) -> dict[str, Facts]:
    """By clip id. `memo` is a file that spares the next survey from opening unchanged videos."""
    known = json.loads(memo.read_text(encoding="utf-8")) if memo and memo.is_file() else {}
    current = {}
    facts = {}
    for clip in clips:
        stamp = signature(clip.source)
        name = json.dumps([stamp, *astuple(clip.source)])
        current[name] = known.get(name) or _read_header(clip.source)
        facts[clip.id] = Facts(stamp, *current[name])
    if memo:
        write_if_changed(memo, json.dumps(current))
    return facts


def _read_header(source: Source) -> tuple[bool | None, int, int, int]:
    # Most runs find every clip in the memo, and need no decoder.
    from wildact.video.glance import glance

    found = glance(source)
    return (found.stereo, found.frames, found.width, found.height) if found else (None, 1, 1, 1)
