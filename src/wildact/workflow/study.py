"""A config and its data set, read and checked: all that is known before any work."""

import os
from collections import Counter
from functools import cached_property
from pathlib import Path

from wildact.core.clip import Clip, Source
from wildact.core.errors import WildactError
from wildact.dataset import ucf_sports
from wildact.dataset.reading import Dataset, check_trainable, read_dataset
from wildact.demo import script
from wildact.settings.config import Config
from wildact.workflow.experiments import check_experiments, resolve
from wildact.workflow.folder import PRIVATE, claim
from wildact.workflow.protocol import Protocol, choose_protocol
from wildact.workflow.recipe import Recipe
from wildact.workflow.survey import Facts, survey

DEMO = "demo"
_WIDEST_MONO = 2.5


class Study:
    def __init__(self, config: Config) -> None:
        check_experiments(config)
        self.config = config
        self.results = Path(config.results).expanduser().absolute()
        if config.dataset is None:
            self.dataset, self.facts = self._demo()
        else:
            dataset = Path(config.dataset).expanduser()
            self.dataset = read_dataset(dataset, config.layout)
            if dataset.resolve() == self.results.resolve():
                raise WildactError(f"{dataset} is the data set: choose another results folder")
        claim(self.results)

    @cached_property
    def facts(self) -> dict[str, Facts]:
        return survey(self.dataset.clips, self.results / PRIVATE / "survey.json")

    def facts_of(self, clip: Clip) -> Facts:
        """One clip's target does not wait for ten thousand other videos to be opened."""
        surveyed = "facts" in vars(self)
        return (self.facts if surveyed else survey([clip]))[clip.id]

    @cached_property
    def settings(self) -> dict:
        """The config as plain data, with paths that hold in any working folder."""
        settings = self.config.model_dump(mode="json")
        settings["own_features"] = {
            name: _absolute(pattern) for name, pattern in self.config.own_features.items()
        }
        for name in ("dataset", "boxes"):
            settings[name] = settings[name] and _absolute(settings[name])
        for section in (settings["network"], settings["people"]):
            if Path(section["model"]).expanduser().is_dir():
                section["model"] = _absolute(section["model"])
        return settings

    @cached_property
    def true_boxes(self) -> str | None:
        if self.config.dataset is None:
            return str(self.results / DEMO / script.BOXES)
        if self.config.boxes is None:
            folder = Path(self.settings["dataset"])
            download = ucf_sports.find_root(folder) if folder.is_dir() else None
            return str(download) if download else None
        if not Path(path := self.settings["boxes"]).exists():
            raise WildactError(f"config: boxes: {self.config.boxes} does not exist")
        return path

    @cached_property
    def protocol(self) -> Protocol:
        check_trainable(self.dataset.clips)
        return choose_protocol(self.dataset.clips, self.config.folds, self.config.seed)

    @cached_property
    def views(self) -> Counter[bool | None]:
        """Stereo, mono and unreadable clips. Only labelled ones count, as only they train."""
        clips = self.dataset.clips
        labelled = [clip for clip in clips if clip.label is not None]
        return Counter(self.facts[clip.id].stereo for clip in labelled or clips)

    @property
    def stereo(self) -> bool:
        return self.views[True] > 0 and not self.views[False]

    def recipe(self, name: str) -> Recipe:
        recipe = resolve(self.config, name, self.stereo)
        if recipe.stereo and not self.stereo:
            raise WildactError(
                f"'{name}' needs stereo clips, but {self.views[False]} of {self.views.total()} "
                "are mono: give `right` or `layout` for each, or choose another experiment"
            )
        recipe.check_installed()
        return recipe

    @cached_property
    def recipes(self) -> list[Recipe]:
        """Those that `run` names, or else all that fit the data."""
        fitting = [
            name
            for name, experiment in self.config.experiments.items()
            if not experiment.on_request
            and (self.stereo or not resolve(self.config, name, stereo=False).stereo)
        ]
        return [self.recipe(name) for name in dict.fromkeys(self.config.run or fitting)]

    @cached_property
    def notes(self) -> list[str]:
        notes = [*self.dataset.notes, *self.protocol.notes]
        if self.views[True] and self.views[False]:
            notes.append(
                f"{self.views[True]} labelled clips are stereo and {self.views[False]} are mono, "
                "so only the left view is used."
            )
        wide = sum(
            f.stereo is False and f.width > _WIDEST_MONO * f.height for f in self.facts.values()
        )
        if wide:
            notes.append(
                f"{wide} clips are read as mono, but are as wide as two views. If they are "
                "stereo, set the layout to side-by-side."
            )
        return notes

    def _demo(self) -> tuple[Dataset, dict[str, Facts]]:
        """Known before it is rendered, so the plan needs no checkpoint."""
        clips, facts = [], {}
        for take in script.takes(self.config.seed):
            source = Source(str(self.results / DEMO / take.file), layout=script.LAYOUT)
            clips.append(Clip(take.id, source, take.group, take.label, take.split))
            facts[take.id] = Facts("", True, take.shot.frames, take.shot.width, take.shot.height)
        return Dataset(clips, [], {}), facts


def _absolute(path: str) -> str:
    return os.path.normpath(Path(path).expanduser().absolute())
