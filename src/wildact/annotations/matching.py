"""Which recording an observation is of, when its paths are another computer's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from wildact.annotations.observation import Observation
from wildact.core.clip import END_SLACK_S
from wildact.core.errors import WildactError
from wildact.dataset.leakage import some
from wildact.dataset.media import as_text, is_pose, is_video
from wildact.dataset.pose_files import video_stem


class Finder:
    """`videos` has the file of each recording, by id. Several may be parts of one file."""

    def __init__(self, videos: Mapping[str, str]) -> None:
        self._ids = {plain(clip): clip for clip in videos}
        self._clips: dict[str, list[str]] = defaultdict(list)
        self._named: dict[str, set[str]] = defaultdict(set)
        for clip, video in videos.items():
            self._clips[video].append(clip)
            self._named[_parts(video)[0]].add(video)

    def find(self, observation: Observation) -> list[str]:
        """By a clip's id, by the video, or by the name of the observation or of its file."""
        clip, origin = observation.clip, observation.origin
        if clip and plain(clip) in self._ids:
            return [self._ids[plain(clip)]]
        for name in filter(None, [*observation.videos, clip]):
            if found := self.by_file(name, origin):
                return found
        # A video that is named and is not there must not give way to a look-alike.
        for name in observation.names if not any(map(is_video, observation.videos)) else ():
            if found := self.by_file(name, origin) or [*filter(None, [self._ids.get(plain(name))])]:
                return found
        return []

    def by_file(self, name: str, origin: str) -> list[str]:
        """The same name comes first, and then the most folders in common. The ending may differ."""
        wanted = _parts(name)
        likeness = {video: _likeness(wanted, _parts(video)) for video in self._named[wanted[0]]}
        best = sorted(video for video in likeness if likeness[video] == max(likeness.values()))
        if len(best) > 1:
            raise WildactError(
                f"{origin}: {name!r} matches {len(best)} files, {some(map(as_text, best), 2)}: "
                "rename one, or list only one in a sheet"
            )
        return self._clips[best[0]] if best else []


def plain(text: str) -> str:
    """As names are compared."""
    return as_text(text).strip().casefold()


def _parts(path: str) -> list[str]:
    """The stem, the ending, then the folders from the innermost outwards."""
    *folders, name = re.split(r"[/\\]", as_text(path).strip().rstrip("/\\"))
    *folders, name = map(plain, [*folders, video_stem(name) if is_pose(name) else name])
    known = is_video(name) or name.endswith((".wav", ".tif", ".tiff"))
    stem, _, ending = name.rpartition(".") if known else (name, "", "")
    return [stem, ending, *reversed(folders)]


def _likeness(first: Sequence[str], second: Sequence[str]) -> tuple[int, bool]:
    same = [a == b for a, b in zip(first[2:], second[2:], strict=False)]
    return [*same, False].index(False), first[1] == second[1]


def match_recordings(
    observations: Iterable[Observation],
    videos: Mapping[str, str],
    length: Callable[[str], float],
    notes: list[str],
) -> dict[str, list[Observation]]:
    """The truth about each recording that has any, by id. `length` gives that of its file."""
    finder = Finder(videos)
    claims: dict[str, list[Observation]] = defaultdict(list)
    lost, unchecked = [], []
    for whole in (observation.as_truth() for observation in observations):
        if whole.watched == []:
            unchecked.append(whole.name)
            continue
        for part in _by_video(whole, finder, length):
            lost += [] if (clips := finder.find(part)) else [part]
            for clip in clips if part.watched != [] else ():
                claims[clip].append(part)
    found: dict[str, list[Observation]] = defaultdict(list)
    for clip, parts in claims.items():
        for part in parts:
            if any(_is_of_another(part, rival, videos[clip]) for rival in parts):
                lost.append(part)
            elif part.fault:
                raise WildactError(part.fault)
            else:
                found[clip].append(part)
    if unchecked:
        notes.append(
            "No stretch of these is scored, or marked `checked` by a person, so they teach "
            f"nothing: {some(unchecked)}."
        )
    if lost:
        named = some(dict.fromkeys(f"{part.name} ({part.origin})" for part in lost))
        notes.append(f"These annotations match no recording, and are not used: {named}.")
    if not found:
        raise WildactError(" ".join(["no recording has annotations.", *notes[-2:]]))
    return found


def _is_of_another(observation: Observation, rival: Observation, video: str) -> bool:
    """Whether the two are of different videos, as day1/cam.mp4 and day2/cam.mp4 are, and the rival
    is of this one. Another computer's path, or another rater's, differs in more than that.
    """
    if any(each.clip or not each.videos for each in (observation, rival)):
        return False
    ours, theirs = _parts(observation.name), _parts(rival.name)
    siblings = ours[2:4] != theirs[2:4] and ours[4:] == theirs[4:] and len(ours) == len(theirs)
    if not siblings or observation.rater != rival.rater or observation.proposed != rival.proposed:
        return False
    own, other = (_likeness(each, _parts(video))[0] for each in (ours, theirs))
    if own == other:
        raise WildactError(
            f"{rival.origin}: {rival.name!r} and {observation.name!r} ({observation.origin}) both "
            "match one recording: keep each video in folders of the same names"
        )
    return own < other


def _by_video(
    observation: Observation, finder: Finder, length: Callable[[str], float]
) -> list[Observation]:
    """An old BORIS export gives only the total length, so the files' own are used."""
    lengths, total = observation.lengths, observation.total
    if not observation.videos or (len(observation.videos) == 1 and not total):
        return [observation]
    if lengths is None:
        clips = [finder.by_file(video, observation.origin) for video in observation.videos]
        if not any(clips):
            return [observation]
        lengths = [length(each[0]) if each else 0 for each in clips]
        short = (total or 0) - sum(lengths) > END_SLACK_S * len(lengths) + 0.01 * (total or 0)
        if not all(clips[:-1]) or (short and clips[-1]):
            raise WildactError(
                f"{observation.origin}: the observation lasts {total or 0:g} s, and those of its "
                f"files that were found last {sum(lengths):g} s, so it is unclear which file each "
                "bout is in: add the others, or give the BORIS project itself"
            )
    return observation.by_video(lengths)
