"""What a rule's script is given."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa

from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.core.features import LocalFeatures
from wildact.settings.base import Settings, settings_for
from wildact.storage.artifact import Artifact
from wildact.storage.features import DESCRIPTORS, FeatureFile, write_features
from wildact.storage.state import read_state
from wildact.video.footage import Footage, read_footage

_SHORTEST_TO_RECOGNISE = 4

# A long clip's chunks follow each other in a batch.
_read_footage = lru_cache(maxsize=1)(read_footage)


@dataclass(frozen=True)
class Order:
    """One task. `input` and `params` have the names that its rule gives them."""

    results: Path
    input: SimpleNamespace
    outputs: list[Artifact]
    params: SimpleNamespace

    @property
    def output(self) -> Artifact:
        return self.outputs[0]

    def footage(self, purpose: str = "", shortest: int = 1, stereo: bool = False) -> Footage:
        """The whole clip, if it will do for the purpose."""
        footage = _read_footage(self.input.footage, Source(**self.params.source))
        if stereo and not footage.stereo:
            raise ClipRejected(f"it is mono, and {purpose} needs stereo: give `right` or `layout`")
        if len(footage.frames) < shortest:
            raise ClipRejected(
                f"too short: {purpose} needs {shortest} frames, and it has {len(footage.frames)}"
            )
        return footage

    def recognisable(self) -> Footage:
        footage = self.footage("recognition", _SHORTEST_TO_RECOGNISE)
        if footage.blank:
            raise ClipRejected("the picture is blank")
        return footage

    def chunk(self) -> Footage:
        """The task's chunk with its context."""
        return self.recognisable().around(self.frames)

    def pictured_chunk(self) -> Footage:
        if not (chunk := self.chunk()).pictured:
            raise ClipRejected("it has only a pose file, and its video is needed too: give `video`")
        return chunk

    @property
    def frames(self) -> range:
        """The chunk's own frames."""
        return self.footage().chunk(*self.params.chunk)

    @property
    def share(self) -> range:
        """The same, but for a user's own features, open at the two ends of the clip."""
        (number, count), own = self.params.chunk, self.frames
        return range(
            own.start if number else -(2**31), own.stop if number + 1 < count else 2**31 - 1
        )

    def store_features(
        self,
        features: Iterable[LocalFeatures],
        channels: Mapping[str, int] | None,
        schema: pa.Schema = DESCRIPTORS,
    ) -> None:
        """Those of the context are left to the chunks next to this one."""
        own = self.share
        kept = (f.take((f.frame >= own.start) & (f.frame < own.stop)) for f in features)
        write_features(self.output, kept, self.footage().extent, channels, schema)

    def settings_for(self, function: Callable) -> list[Settings]:
        """The rule's sections as `function` takes them, each network pinned to its weights."""
        pinned = {path.stem: read_state(path) for path in getattr(self.input, "networks", [])}
        sections = [values | pinned.get(name, {}) for name, values in self.params.settings.items()]
        return settings_for(function, sections)

    def open_features(self, path: Path, reading: Mapping[str, Any] | None = None) -> FeatureFile:
        """As the encoding takes them. `reading` is the rule's own, unless it is given."""
        mirror, view, every = map((reading or self.params.reading).get, ("mirror", "view", "every"))
        return FeatureFile(
            path,
            mirror and import_module(mirror).mirror,
            view and import_module(view).view,
            every or 1,
        )

    def by_clip(self, *inputs: Iterable[Path]) -> dict[str, dict[str, list[Path]]]:
        """Files under clips/, by the clip's folder and then by their own name."""
        found: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
        depth = len(self.results.parts) + 1
        for paths in inputs:
            for path in paths:
                found[path.parts[depth]][path.stem].append(path)
        return found
