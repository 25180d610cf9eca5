"""A config and its data set, read and checked: all that the rules know before any work.

Clips are named here as in paths, by their folder under clips/. Nothing is read until it is asked
for, so one clip's target does not wait for ten thousand other videos.
"""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from statistics import median
from typing import Any

from wildact.annotations.ethogram import pooling_notes, scorers_of
from wildact.annotations.matching import match_recordings
from wildact.annotations.observation import Observation
from wildact.annotations.reading import read_observations
from wildact.annotations.subjects import assign_subjects
from wildact.core.clip import ANNOTATED, Clip, Glance, Layout, Source
from wildact.core.errors import WildactError
from wildact.dataset import ucf_sports
from wildact.dataset.doubts import doubts
from wildact.dataset.ids import folder_name
from wildact.dataset.leakage import some
from wildact.dataset.media import is_pose
from wildact.dataset.packing import packed_alike, packings_of
from wildact.dataset.reading import Dataset, as_dataset, check_trainable, read_clips
from wildact.demo import script
from wildact.model.file import read_model
from wildact.model.kinds import FEATURES
from wildact.model.recipe import Material, Recipe, check_experiments, resolve
from wildact.model.spans import FINAL
from wildact.settings.config import Config, suggestion
from wildact.settings.defaults import defaults
from wildact.workflow.catalogue import Catalogue
from wildact.workflow.fingerprint import Tracked
from wildact.workflow.folder import PRIVATE

DEMO = "demo"
# A codebook learns from this many chunks, or from one for every ten of its entries.
_CODEBOOK_CHUNKS = 1000
_POSED_MONO = Material(poses=True)


class Study:
    def __init__(self, config: Config) -> None:
        check_experiments(config)
        if set(config.results) & set("{}"):
            raise WildactError("Snakemake cannot take braces in the path of `results`")
        self.config = config
        self.results = Path(config.results).expanduser().absolute()
        self.model = read_model(Path(config.model).expanduser()) if config.model else None
        self.paths = _listed(config.dataset)
        if self.model and not self.paths:
            raise WildactError("config: `model` needs a `dataset` to label")
        if config.annotations and not self.paths:
            raise WildactError("config: `annotations` need a `dataset` of recordings")
        if config.timeline and not self.model:
            raise WildactError("config: `timeline` needs a `model`; to train, give `annotations`")
        self.finds_bouts = bool(
            config.annotations or config.timeline or (self.model and self.model.finds_bouts)
        )
        if self.model and self.finds_bouts:
            self.model.adapt_to_windows()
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
        for name in ("annotations", "network_copies"):
            settings[name] = list(map(_absolute, _listed(settings[name])))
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
        clips, notes = self._listed_clips
        if self.finds_bouts:
            clips = [replace(c, label=ANNOTATED if c.id in self.observed else None) for c in clips]
        if self.model is None:
            return as_dataset(clips, notes)
        return Dataset(
            packed_alike(clips, self.model.packings, self.catalogue.glance, notes), notes
        )

    @cached_property
    def observed(self) -> dict[str, list[Observation]]:
        """What the annotations say about each recording that they mention, by id."""
        if not self.config.annotations:
            return {}
        clips, notes = self._listed_clips
        sources = {clip.id: clip.source for clip in clips}

        def length(clip: str) -> float:
            return self.file_seconds(sources[clip])

        observations = read_observations(map(Path, self.settings["annotations"]), notes)
        observed = match_recordings(
            observations, {c.id: c.source.video for c in clips}, length, notes
        )
        scorers_of(each for own in observed.values() for each in own)
        # Which clips are labelled, and so whether poses are used, is not settled until this is.
        posed = self.posed if self.model else all(c.pose for c in clips if c.id in observed)
        observed = assign_subjects(observed, clips, lambda c: self._tracks(c, posed), notes)
        notes += pooling_notes(observed)
        return observed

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
        rate = self._rate(source, glance)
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
            return not self.model and bool(self.labelled)
        return False

    @cached_property
    def labelled(self) -> list[str]:
        if not self.model:
            check_trainable(self.dataset.clips, 1 if self.finds_bouts else 2)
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
            and (experiment.bouts or not self.finds_bouts or name not in defaults()["experiments"])
            and (self.stereo or not resolve(self.config, name, _POSED_MONO).stereo)
            and any(
                self.material.gives(FEATURES.get(f))
                for f in experiment.features + experiment.optional_features
            )
        ]
        return [self.recipe(name) for name in dict.fromkeys(self.config.run or fitting)]

    @cached_property
    def views(self) -> Counter[bool | None]:
        """Stereo, mono and unreadable clips."""
        return Counter(self.glance(folder_name(clip.id)).stereo for clip in self._deciding)

    @property
    def stereo(self) -> bool:
        return self.views[True] > 0 and not self.views[False]

    @cached_property
    def material(self) -> Material:
        clips = self._deciding
        pictures = not (self.posed and any(is_pose(clip.source.video) for clip in clips))
        return Material(self.stereo, pictures, self.posed)

    @cached_property
    def posed(self) -> bool:
        """Whether the subjects come from pose files."""
        if self.model:
            return Recipe.from_dict(self.model.recipe).posed
        return all(clip.pose for clip in self._deciding)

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
    def packings(self) -> dict[str, Layout]:
        return packings_of((self.clips[name].source, self.glance(name)) for name in self.training)

    @cached_property
    def clip_seconds(self) -> float:
        """The usual length of a training clip, in true time."""
        lengths = []
        for name in self.training:
            start, end, rate = self.seconds(name)
            lengths.append((end - start) * rate / (self.clips[name].source.fps or rate))
        return round(median(lengths), 2)

    def track_names(self, name: str) -> list[str]:
        return self._tracks(self.clip(name), self.posed) or []

    def notes(self, names: Collection[str]) -> list[str]:
        """What the user should know about the data set, and about these of its clips."""
        notes = list(self.dataset.notes)
        trains = len(names) == len(self.clips) and not self.model
        if trains and self.views[True] and self.views[False]:
            notes.append(
                f"{self.views[True]} labelled clips are stereo and {self.views[False]} are mono, "
                "so only the left view is used."
            )
        if trains and not self.posed and any(clip.pose for clip in self._deciding):
            lacking = some(clip.id for clip in self._deciding if not clip.pose)
            notes.append(f"No poses are used, because these labelled clips have none: {lacking}.")
        if (
            trains
            and not self.material.pictures
            and not all(is_pose(c.source.video) for c in self._deciding)
        ):
            notes.append("Only the poses are used, because some labelled clips have no video.")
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

    @cached_property
    def _listed_clips(self) -> tuple[list[Clip], list[str]]:
        """As the user gave them, and the notes so far."""
        paths = [Path(path).expanduser() for path in self.paths]
        if self.results.resolve() in map(Path.resolve, paths):
            raise WildactError(f"{self.results} is the data set: choose another results folder")
        notes: list[str] = []
        return read_clips(paths, self.config.layout, notes), notes

    @cached_property
    def _deciding(self) -> list[Clip]:
        """Only labelled clips decide what is used, as only they train."""
        clips = list(self.clips.values())
        return [clip for clip in clips if clip.label is not None] or clips

    def file_seconds(self, source: Source) -> float:
        """By its header, whatever `start` and `end` say."""
        glance = self.catalogue.glance(source)
        return glance.frames / self._rate(source, glance)

    def _rate(self, source: Source, glance: Glance) -> float:
        return glance.rate or source.fps or self.settings["working"]["fps"]

    def _tracks(self, clip: Clip, posed: bool) -> list[str] | None:
        """None if its pose file is unreadable. For a model that pools subjects, there are none."""
        if not (posed and clip.pose) or (self.model and not self.model.tells_subjects_apart):
            return []
        glance = self.catalogue.glance(Source(clip.pose))
        return None if glance.stereo is None else list(glance.tracks)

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
        else:
            recipe = resolve(self.config, name, self.material, self.finds_bouts)
        if recipe.stereo and not (self.model or self.stereo):
            raise WildactError(
                f"'{name}' needs stereo clips, but {self.views[False]} of {self.views.total()} "
                "are mono: give `right` or `layout` for each, or choose another experiment"
            )
        recipe.check_installed()
        return recipe

    def _boxes_of(self, download: Path) -> Tracked:
        folders = sorted(map(str, download.glob("**/gt/")))
        return Tracked(str(download), list(map(self.catalogue.signature, folders)))

    @cached_property
    def _demo(self) -> dict[str, tuple[Clip, Glance]]:
        """Known before it is rendered, so the plan needs no checkpoint."""
        known = {}
        for take in script.takes(self.config.seed):
            source = Source(str(self.results / DEMO / take.file), layout=script.LAYOUT)
            clip, shot = Clip(take.id, source, take.group, take.label, take.split), take.shot
            known[take.id] = clip, Glance(True, shot.width, shot.height, shot.frames, shot.fps)
        return known


def _listed(paths: str | list[str] | None) -> list[str]:
    return [paths] if isinstance(paths, str) else paths or []


def _id(clip: Clip) -> str:
    return clip.id


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


def _absolute(path: str) -> str:
    return os.path.normpath(Path(path).expanduser().absolute())
