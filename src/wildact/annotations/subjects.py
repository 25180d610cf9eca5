"""Whose bouts they are: a subject's name is that of a cropped clip or of a pose track."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from wildact.annotations.matching import plain
from wildact.annotations.observation import Observation
from wildact.core.clip import Clip
from wildact.dataset.leakage import some

type Observed = Mapping[str, Sequence[Observation]]


def assign_subjects(
    observed: Observed,
    clips: Sequence[Clip],
    track_names: Callable[[Clip], list[str] | None],
    notes: list[str],
) -> dict[str, list[Observation]]:
    """Afterwards a bout's subject is a track of its recording, or None in every recording."""
    arenas: dict[str, dict[object, set[str]]] = defaultdict(lambda: defaultdict(set))
    for clip in (clip for clip in clips if clip.source.crop):
        arenas[clip.source.video][clip.source.crop] |= _names(clip)
    kept, shared = {}, []
    for clip in (clip for clip in clips if clip.id in observed):
        ours = arenas[clip.source.video].get(clip.source.crop, set())
        theirs = set().union(*arenas[clip.source.video].values()) - ours
        if own := _of_arena(observed[clip.id], ours, theirs):
            kept[clip.id] = own
        if (
            ours
            and theirs
            and any(not _mentioned(each) & (ours | theirs) for each in observed[clip.id])
        ):
            shared.append(clip.id)
    if shared:
        notes.append(
            f"Annotations that name no arena count for every arena of their video: {some(shared)}. "
            "Give each bout the id of its clip as its subject."
        )
    tracks = {
        clip.id: track_names(clip) for clip in clips if clip.id in kept and _named(kept[clip.id])
    }
    spellings = {c: {plain(name): name for name in names or ()} for c, names in tracks.items()}
    unknown = {
        name
        for clip, names in tracks.items()
        if names is not None
        for name in _named(kept[clip])
        if plain(name) not in spellings[clip]
    }
    if unknown:
        notes.append(
            "The bouts of all subjects are pooled, because no pose track or `crop` has these "
            f"names: {some(sorted(unknown))}."
        )
        spellings = {}
    return {clip: [_renamed(o, spellings.get(clip, {})) for o in own] for clip, own in kept.items()}


def _names(clip: Clip) -> set[str]:
    """A cropped clip answers to its id, and to the cell in a column `subject`."""
    cells = [cell for column, cell in clip.columns.items() if plain(column) == "subject" and cell]
    return set(map(plain, [clip.id, *cells]))


def _mentioned(observation: Observation) -> set[str]:
    return set(map(plain, [*observation.names, *_named([observation]), observation.clip or ""]))


def _of_arena(
    observations: Sequence[Observation], ours: set[str], theirs: set[str]
) -> list[Observation]:
    """Without what is said of the video's other arenas. One that is never named was not watched."""
    kept = []
    for each in observations:
        if not ours:
            kept.append(each)
            continue
        if not _mentioned(each) & theirs or _mentioned(each) & ours:
            bouts = [
                bout._replace(subject=None) if plain(bout.subject or "") in ours else bout
                for bout in each.bouts
                if plain(bout.subject or "") not in theirs
            ]
            kept.append(replace(each, bouts=bouts))
    return kept


def _named(observations: Sequence[Observation]) -> set[str]:
    return {bout.subject for each in observations for bout in each.bouts if bout.subject}


def _renamed(observation: Observation, names: Mapping[str, str]) -> Observation:
    bouts = [b._replace(subject=names.get(plain(b.subject or ""))) for b in observation.bouts]
    return replace(observation, bouts=bouts)
