"""Removes the combing of interlaced frames, keeping one picture for each frame."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby

import av
import av.filter

type Numbered = tuple[int, av.VideoFrame]


def deinterlaced(frames: Iterable[Numbered]) -> Iterator[Numbered]:
    for _, run in groupby(
        frames, lambda item: (item[1].width, item[1].height, item[1].format.name)
    ):
        for number, frame in run:
            if frame.interlaced_frame:
                yield from _filtered(frame, chain([(number, frame)], run))  # noqa: B031
            else:
                yield number, frame


def _filtered(template: av.VideoFrame, frames: Iterable[Numbered]) -> Iterator[Numbered]:
    graph = av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_buffer(
            width=template.width,
            height=template.height,
            format=template.format,
            time_base=Fraction(1, 25),
        ),
        graph.add("bwdif", "mode=send_frame:deint=interlaced"),
        graph.add("buffersink"),
    ).configure()
    waiting: deque[int] = deque()  # the filter looks one frame ahead
    for number, frame in frames:
        frame.pts = number
        graph.vpush(frame)
        waiting.append(number)
        if len(waiting) > 1:
            yield waiting.popleft(), graph.vpull()
    graph.vpush(None)
    yield waiting.popleft(), graph.vpull()
