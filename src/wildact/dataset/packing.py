"""What the training files tell about how a new file of the same size holds two views."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from wildact.core.clip import Clip, Glance, Layout, Source
from wildact.dataset.leakage import some

type Glancer = Callable[[Source], Glance]


def packings_of(sources: Iterable[tuple[Source, Glance]]) -> dict[str, Layout]:
    """The layout of the files of each frame size, where they all had the same."""
    layouts = defaultdict(set)
    for source, glance in sources:
        layouts[_frame_size(glance, source.layout)].add(source.layout)
    agreed = {size: found.pop() for size, found in layouts.items() if len(found) == 1}
    return {size: layout for size, layout in agreed.items() if layout}


def packed_alike(
    clips: Sequence[Clip], packings: Mapping[str, Layout], glancer: Glancer, notes: list[str]
) -> list[Clip]:
    """A file that names no layout, and has the packed training files' size, is like them."""
    assumed = {
        clip.id: replace(clip, source=replace(clip.source, layout=layout))
        for clip in clips
        if (glance := glancer(clip.source)).stereo is False
        and (layout := packings.get(_frame_size(glance, None)))
    }
    if assumed:
        layouts = " or ".join(sorted({str(clip.source.layout) for clip in assumed.values()}))
        notes.append(
            f"Taking {some(assumed)} as {layouts} stereo, like the training files of that size."
        )
    return [assumed.get(clip.id, clip) for clip in clips]


def _frame_size(glance: Glance, layout: str | None) -> str:
    """Of the file's frames, with both views where they are packed at full size."""
    across, down = (1 + (layout == name) for name in ("side-by-side", "top-bottom"))
    return f"{glance.width * across}x{glance.height * down}"
