"""A config and its data set, read and checked: all that the rules know before any work.

Clips are named here as in paths, by their folder under clips/. Nothing is read until it is asked
for, so one clip's target does not wait for ten thousand other videos.
"""

import hashlib
import math
import os
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from wildact.core.clip import Clip, Glance, Source
from wildact.core.errors import WildactError
from wildact.dataset import ucf_sports
from wildact.dataset.doubts import doubts
from wildact.dataset.ids import folder_name
from wildact.dataset.leakage import some
from wildact.dataset.reading import Dataset, check_trainable, read_clips, read_dataset
from wildact.demo import script
from wildact.model.file import read_model
from wildact.model.recipe import Recipe, check_experiments, resolve
from wildact.model.spans import FINAL
from wildact.settings.config import Config, suggestion
from wildact.workflow.catalogue import Catalogue
from wildact.workflow.fingerprint import Tracked
from wildact.workflow.folder import PRIVATE

DEMO = "demo"
# A codebook learns from this many chunks, or from one for every ten of its entries.
_CODEBOOK_CHUNKS = 400


class Study:
    def __init__(self, config: Config) -> None:
        check_experiments(config)
        if set(config.results) & set("{}"):
            raise WildactError("Snakemake cannot take braces in the path of `results`")
        self.config = config
        self.results = Path(config.results).expanduser().absolute()
        self.model = read_model(Path(config.model).expanduser()) if config.model else None
        self.paths = [config.dataset] if isinstance(config.dataset, str) else config.dataset or []
        if self.model and not self.paths:
            raise WildactError("config: `model` needs a `dataset` to label")
        self.glance, self.chunks = cache(self._glance), cache(self._chunks)
        self.source, self.recipe = cache(self._source), cache(self._recipe)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.results / PRIVATE / "catalogue.json")

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The config as plain data, with paths that hold in any working folder."""
        settings = self.config.model_dump(mode="json")
        settings["own_features"] = {n: _absolute(p) for n, p in settings["own_features"].items()}
        paths = list(map(_absolute, self.paths))
        settings["dataset"] = paths[0] if len(paths) == 1 else paths or None
        settings["network_copies"] = list(map(_absolute, settings["network_copies"]))
        for name in ("boxes", "model"):
            settings[name] = settings[name] and _absolute(settings[name])
        for section in (settings["network"], settings["people"]):
            if Path(section["model"]).expanduser().is_dir():
                section["model"] = _absolute(section["model"])
        return settings | (self.model.settings if self.model else {})

    @cached_property
    def dataset(self) -> Dataset:
        if not self.paths:
            return Dataset([clip for clip, _ in self._demo.values()], [])
        paths = [Path(path).expanduser() for path in self.paths]
        if self.results.resolve() in map(Path.resolve, paths):
            raise WildactError(f"{self.results} is the data set: choose another results folder")
        if self.model is None:
            return read_dataset(paths, self.config.layout)
        notes: list[str] = []
        clips = read_clips(paths, self.config.layout, notes)
        return Dataset(self._packed_as_in_training(clips, self.model.packings, notes), notes)

    @cached_property
    def clips(self) -> dict[str, Clip]:
        """The order of a sheet's rows has no say in training, but is kept in labelling."""
        clips = self.dataset.clips
        return {folder_name(c.id): c for c in (clips if self.model else sorted(clips, key=_id))}

    def clip(self, name: str) -> Clip:
        if name not in self.clips:
            raise WildactError(f"the data set has no clip '{name}'{suggestion(name, self.clips)}")
        return self.clips[name]

    def seconds(self, name: str) -> tuple[float, float, float]:
        """Where the clip starts and ends by its header, and the frames in each of those seconds."""
        source, glance = self.clip(name).source, self.glance(name)
        rate = glance.rate or source.fps or self.settings["working"]["fps"]
        return source.start or 0, min(source.end or math.inf, glance.frames / rate), rate

    def stretch(self, name: str, chunk: str) -> tuple[float | None, float | None]:
        """The `start` and `end` of the part that a chunk's scan covers."""
        source, (start, end, _) = self.clip(name).source, self.seconds(name)
        number, count = self.chunk(name, chunk)
        first, last = (start + (end - start) * n / count for n in (number, number + 1))
        return first, source.end if number + 1 == count else last

    def chunk(self, name: str, chunk: str) -> tuple[int, int]:
        """Its number, and how many the clip has."""
        if chunk not in (chunks := self.chunks(name)):
            raise WildactError(f"the clip '{name}' has no part '{chunk}'")
        return chunks[chunk], len(chunks)

    @cached_property
    def trainable(self) -> bool:
        with suppress(WildactError):
            return bool(self.labelled)
        return False

    @cached_property
    def labelled(self) -> list[str]:
        check_trainable(self.dataset.clips)
        return [name for name, clip in self.clips.items() if clip.label is not None]

    @cached_property
    def training(self) -> list[str]:
        return [name for name in self.labelled if self.clips[name].split != "test"]

    @cached_property
    def folds(self) -> list[str]:
        """Without a split, those of cross-validation come after the one that is kept."""
        if self.model or any(self.clips[name].split for name in self.labelled):
            return [FINAL]
        groups = len({self.clips[name].group for name in self.training})
        return [FINAL, *map(str, range(min(self.config.folds, groups)))]

    @cached_property
    def predicted(self) -> list[str]:
        trained_only = set(self.training if self.folds == [FINAL] and not self.model else ())
        return [name for name in self.clips if name not in trained_only]

    def codebook_sample(self, encoding: str) -> list[str]:
        """Chunks of training clips, drawn by content, so that no label or name can sway them."""
        chunks = [(name, chunk) for name in self.training for chunk in self.chunks(name)]
        chunks.sort(key=lambda pair: _digest(self.source(pair[0]).identity, pair[1]))
        most = max(_CODEBOOK_CHUNKS, self.settings["encodings"][encoding]["size"] // 10)
        return [name + chunk for name, chunk in chunks[:most]]

    @cached_property
    def recipes(self) -> list[Recipe]:
        """The model's, or those that `run` names, or else all that fit the data."""
        if self.model:
            return [self.recipe(self.model.recipe["name"])]
        fitting = [
            name
            for name, experiment in self.config.experiments.items()
            if not experiment.on_request
            and (self.stereo or not resolve(self.config, name, stereo=False).stereo)
        ]
        return [self.recipe(name) for name in dict.fromkeys(self.config.run or fitting)]

    @cached_property
    def views(self) -> Counter[bool | None]:
        """Stereo, mono and unreadable clips. Only labelled ones count, as only they train."""
        labelled = [name for name, clip in self.clips.items() if clip.label is not None]
        return Counter(self.glance(name).stereo for name in labelled or self.clips)

    @property
    def stereo(self) -> bool:
        return self.views[True] > 0 and not self.views[False]

    @cached_property
    def true_boxes(self) -> Tracked | None:
        if not self.paths:
            return Tracked(str(self.results / DEMO / script.BOXES), DEMO)
        if self.config.boxes is None:
            download = ucf_sports.find_root(Path(_absolute(self.paths[0])))
            return self._boxes_of(download) if download else None
        if not (path := Path(self.settings["boxes"])).exists():
            raise WildactError(f"config: boxes: {self.config.boxes} does not exist")
        return self._boxes_of(path) if path.is_dir() else self.catalogue.file(str(path))

    @cached_property
    def packings(self) -> dict[str, str]:
        """The layout of the training files of each frame size, where they all had the same."""
        layouts = defaultdict(set)
        for name in self.training:
            layout = self.clips[name].source.layout
            layouts[_frame_size(self.glance(name), layout)].add(layout)
        agreed = {size: found.pop() for size, found in layouts.items() if len(found) == 1}
        return {size: layout for size, layout in agreed.items() if layout}

    def notes(self, names: Collection[str]) -> list[str]:
        """What the user should know about the data set, and about these of its clips."""
        notes = list(self.dataset.notes)
        trains = len(names) == len(self.clips) and not self.model
        if trains and self.views[True] and self.views[False]:
            notes.append(
                f"{self.views[True]} labelled clips are stereo and {self.views[False]} are mono, "
                "so only the left view is used."
            )
        glances = {self.clips[name]: self.glance(name) for name in names}
        return notes + doubts(glances, self.catalogue.away, self.settings["working"]["fps"])

    def check_reachable(self, names: Collection[str]) -> None:
        """A drive that is away must not be taken for so many bad clips."""
        lost = [name for name in names if self.catalogue.lacks(self.source(name).files)]
        if not self.model and len(lost) > max(self.config.max_rejected_share * len(names), 1):
            raise WildactError(
                f"{len(lost)} of {len(names)} videos cannot be reached, such as "
                f"{self.clips[lost[0]].source.video}. Nothing was changed: bring them back, or "
                "correct their paths"
            )

    def _source(self, name: str) -> Tracked:
        source = self.clip(name).source
        return self.catalogue.source(source) if self.paths else Tracked(vars(source), name)

    def _glance(self, name: str) -> Glance:
        source = self.clip(name).source
        return self.catalogue.glance(source) if self.paths else self._demo[name][1]

    def _chunks(self, name: str) -> dict[str, int]:
        """What follows the clip's folder in each chunk's paths: nothing, for a short clip."""
        (start, end, rate), source = self.seconds(name), self.clip(name).source
        length = self.settings["chunk_seconds"] or math.inf
        count = round((end - start) * rate / (source.fps or rate) / length)
        if count < 2 or not self.glance(name).seekable:
            return {"": 0}
        return {f"/chunks/{number:04}": number for number in range(count)}

    def _recipe(self, name: str) -> Recipe:
        if self.model:
            recipe = Recipe.from_dict(self.model.recipe)
            if name != recipe.name:
                raise WildactError(f"the model is of the experiment '{recipe.name}', not '{name}'")
        elif (recipe := resolve(self.config, name, self.stereo)).stereo and not self.stereo:
            raise WildactError(
                f"'{name}' needs stereo clips, but {self.views[False]} of {self.views.total()} "
                "are mono: give `right` or `layout` for each, or choose another experiment"
            )
        recipe.check_installed()
        return recipe

    def _boxes_of(self, download: Path) -> Tracked:
        folders = sorted(map(str, download.glob("**/gt/")))
        return Tracked(str(download), list(map(self.catalogue.signature, folders)))

    def _packed_as_in_training(
        self, clips: list[Clip], packings: dict[str, Any], notes: list[str]
    ) -> list[Clip]:
        """A file that names no layout, and has the packed training files' size, is like them."""
        assumed = {
            clip.id: replace(clip, source=replace(clip.source, layout=layout))
            for clip in clips
            if (glance := self.catalogue.glance(clip.source)).stereo is False
            and (layout := packings.get(_frame_size(glance, None)))
        }
        if assumed:
            layouts = " or ".join(sorted({str(clip.source.layout) for clip in assumed.values()}))
            notes.append(
                f"Taking {some(assumed)} as {layouts} stereo, like the training files of that size."
            )
        return [assumed.get(clip.id, clip) for clip in clips]

    @cached_property
    def _demo(self) -> dict[str, tuple[Clip, Glance]]:
        """Known before it is rendered, so the plan needs no checkpoint."""
        known = {}
        for take in script.takes(self.config.seed):
            source = Source(str(self.results / DEMO / take.file), layout=script.LAYOUT)
            clip, shot = Clip(take.id, source, take.group, take.label, take.split), take.shot
            known[take.id] = clip, Glance(True, shot.width, shot.height, shot.frames, shot.fps)
        return known


def _frame_size(glance: Glance, layout: str | None) -> str:
    """Of the file's frames, with both views where they are packed at full size."""
    across, down = (1 + (layout == name) for name in ("side-by-side", "top-bottom"))
    return f"{glance.width * across}x{glance.height * down}"


def _id(clip: Clip) -> str:
    return clip.id


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


def _absolute(path: str) -> str:
    return os.path.normpath(Path(path).expanduser().absolute())
