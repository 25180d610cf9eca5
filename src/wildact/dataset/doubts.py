"""What the files' headers leave in doubt, as notes for the user."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from wildact.core.clip import END_SLACK_S, Clip, Glance
from wildact.dataset.leakage import some

_WIDEST_MONO = 2.5


def doubts(glances: Mapping[Clip, Glance], away: Collection[str], working_fps: float) -> list[str]:
    """`away` are the files that an earlier run read, and that cannot be reached now."""
    clips = defaultdict(list)
    for clip, glance in glances.items():
        for doubt in _about(clip, glance, away, working_fps):
            clips[doubt].append(clip.id)
    return [f"{doubt}: {some(ids)}." for doubt, ids in clips.items()]


def _about(clip: Clip, glance: Glance, away: Collection[str], working_fps: float) -> Iterator[str]:
    source = clip.source
    rate = glance.rate or source.fps or working_fps
    if source.video in away or source.right in away:
        yield "These videos cannot be reached, so what was made from them earlier is used"
    if glance.stereo is False and not source.crop and glance.width > _WIDEST_MONO * glance.height:
        yield "These are read as mono, but are as wide as two views; if stereo, give a `layout`"
    if "shape" in glance.guesses:
        yield (
            "The stereo tag of these does not say whether the views are squeezed, and their shape "
            f"is unusual; if a view is not {glance.width}x{glance.height}, give a `layout`"
        )
    if "rate" in glance.guesses and not source.fps:
        yield f"These state no frame rate, and are taken at {rate:g} a second; give the true `fps`"
    if glance.seekable and (source.end or 0) > glance.frames / rate + END_SLACK_S:
        yield "These have an `end` beyond the end of the file, and stop with it; check its units"
