"""An experiment, resolved for mono or for stereo clips. A model file holds one."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from wildact.core.errors import WildactError
from wildact.core.extras import require_networks, require_poselib
from wildact.model.gist import GIST
from wildact.model.kinds import CANDIDATES, FEATURES, LATENT_METHODS, Kind, of_subjects
from wildact.settings.config import Config, HeadSettings, suggestion

_STEREO_SECTIONS = ("seed", "calibration", "scene_flow", "interest_points")


@dataclass(frozen=True)
class Head:
    """One classifier: the encoding of each of its features, and its sources of candidates.

    Training decides whether the `optional` features count. `gist` is the feature by which footage
    is found unfamiliar.
    """

    encodings: dict[str, str]
    regions: list[str]
    classifier: str
    optional: list[str] = field(default_factory=list)
    gist: str | None = None

    @property
    def presumptions(self) -> dict[str, bool]:
        """For each optional feature, whether it counts until it is shown not to help."""
        return {name: name in FEATURES and FEATURES[name].presumed for name in self.optional}

    @property
    def kinds(self) -> list[str]:
        """What a clip has an encoding of."""
        return [*self.encodings, *[GIST] * bool(self.gist)]

    def encoded(self, kind: str) -> str:
        """The name of its encodings, in a clip's folder."""
        return ".".join([self.codebook(kind), *(self.regions if kind != GIST else ())])

    def codebook(self, kind: str) -> str:
        return f"{self.gist}.{GIST}" if kind == GIST else f"{kind}.{self.encodings[kind]}"


@dataclass(frozen=True)
class Material:
    """What every labelled clip has."""

    stereo: bool = False
    pictures: bool = True
    poses: bool = False

    def gives(self, kind: Kind | None) -> bool:
        lacking = {name for name in ("pictures", "poses") if not getattr(self, name)}
        return kind is None or lacking.isdisjoint(kind.needs)


@dataclass(frozen=True)
class Recipe:
    """The head `label` gives the label. A model of format 1 may have a head for the `evidence`.

    Without a latent head, the evidence is a subject or one of the `candidates`, if not None.
    Where `posed`, the subjects come from pose files.
    """

    name: str
    heads: dict[str, Head]
    candidates: list[str] | None = None
    has_subjects: bool = False
    posed: bool = False

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        heads = {role: Head(**head) for role, head in fields["heads"].items()}
        return cls(**{**fields, "heads": heads})

    def only(self, used: Collection[str]) -> Self:
        """Without the optional features that training did not use."""
        head = self.heads["label"]
        kept = {k: v for k, v in head.encodings.items() if k in used or k not in head.optional}
        return replace(self, heads={"label": replace(head, encodings=kept)})

    @property
    def features(self) -> list[str]:
        return _unique(name for head in self.heads.values() for name in head.encodings)

    @property
    def regions(self) -> list[str]:
        latent = (name for head in self.heads.values() for name in head.regions)
        return _unique([*latent, *(self.candidates or ())])

    @property
    def locates(self) -> bool:
        return bool(self.regions) or self.candidates is not None

    @property
    def codebooks(self) -> list[str]:
        return _unique(h.codebook(kind) for h in self.heads.values() for kind in h.kinds)

    @property
    def kinds(self) -> list[Kind]:
        """Those of the package; the user's own features have none."""
        features = [FEATURES[name] for name in self.features if name in FEATURES]
        return features + [CANDIDATES[name] for name in self.regions]

    @property
    def stereo(self) -> bool:
        return any(kind.stereo for kind in self.kinds)

    def settings_in_use(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """What it takes to describe a new clip as the training clips were."""
        sections = ["working", "chunk_seconds", *(s for kind in self.kinds for s in kind.sections)]
        sections += _STEREO_SECTIONS if self.stereo else ()
        heads = self.heads.values()
        named = {
            "own_features": self.features,
            "encodings": [name.partition(".")[2] for name in self.codebooks],
            "classifiers": [head.classifier for head in heads],
        }
        return {section: settings[section] for section in sections} | {
            section: {name: entry for name, entry in settings[section].items() if name in names}
            for section, names in named.items()
        }

    def check_installed(self) -> None:
        if any(kind.pretrained for kind in self.kinds):
            require_networks()
        if self.stereo:
            require_poselib()


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def check_experiments(config: Config) -> None:
    if taken := sorted(config.own_features.keys() & {*FEATURES, GIST}):
        raise WildactError(f"config: own_features.{taken[0]} is the name of a built-in feature")
    for name in (*config.experiments, *config.run):
        resolve(config, name, Material(stereo=True, poses=True))
        if config.experiments[name].bouts:
            resolve(config, name, Material(stereo=True, poses=True), bouts=True)


def resolve(config: Config, name: str, material: Material, bouts: bool = False) -> Recipe:
    _check_name("experiment", name, config.experiments)
    experiment, candidates = config.experiments[name], None
    settings: HeadSettings = experiment
    try:
        if bouts:
            plain = experiment.model_copy(update={"regions": [], "classifier": "bouts"})
            settings = experiment.bouts or plain
        elif experiment.evidence and not experiment.regions:
            for source in experiment.evidence.regions:
                _check_name("source of regions", source, CANDIDATES)
            candidates = [s for s in experiment.evidence.regions if material.gives(CANDIDATES[s])]
        head = _head(config, settings, material, bouts)
        if candidates is not None and config.classifiers[head.classifier].method != "svm":
            raise WildactError("its `evidence` needs a classifier of the method svm")
    except WildactError as error:
        raise WildactError(f"config: experiments.{name}: {error}") from None
    has_subjects = candidates is not None or any(map(of_subjects, head.encodings))
    return Recipe(name, {"label": head}, candidates, has_subjects, has_subjects and material.poses)


def _head(config: Config, head: HeadSettings, material: Material, bouts: bool) -> Head:
    required = head.features + (head.stereo_features if material.stereo else [])
    optional = [name for name in head.optional_features if name not in required]
    encodings = {}
    for feature in required + optional:
        _check_name("feature", feature, [*FEATURES, *config.own_features])
        encoding = head.encoding if isinstance(head.encoding, str) else head.encoding.get(feature)
        if encoding is None:
            raise WildactError(f"`encoding` has no entry for '{feature}'")
        _check_name("encoding", encoding, config.encodings)
        if material.gives(FEATURES.get(feature)):
            encodings[feature] = encoding
    if "keypoints" in required and not material.poses:
        raise WildactError("`keypoints` needs a `pose` for every labelled clip")
    if not encodings or (head.regions and not material.pictures):
        raise WildactError("it needs a `video` for every labelled clip")
    for source in head.regions:
        _check_name("source of regions", source, CANDIDATES)
    _check_name("classifier", head.classifier, config.classifiers)
    if bouts != (config.classifiers[head.classifier].method == "bouts"):
        place = "is not of the method" if bouts else "finds bouts, so it belongs under"
        raise WildactError(f"the classifier '{head.classifier}' {place} `bouts`")
    for name in encodings.values() if bouts else ():
        if config.encodings[name].clip_time or not config.encodings[name].bin_seconds:
            raise WildactError(f"for bouts, '{name}' needs `bin_seconds`, and no `clip_time`")
    latent = config.classifiers[head.classifier].method in LATENT_METHODS
    if latent != bool(head.regions):
        need = "needs" if latent else "is not latent, so takes no"
        raise WildactError(f"the classifier '{head.classifier}' {need} `regions`")
    if config.classifiers[head.classifier].method not in ("svm", "bouts"):
        # The papers' classifiers do not weigh kinds of feature.
        encodings = {name: encodings[name] for name in encodings if name in required} or encodings
    # The first always counts.
    first, *others = encodings
    gist = None if config.encodings[encodings[first]].method == "ranges" else first
    return Head(
        encodings, head.regions, head.classifier, [n for n in others if n in optional], gist
    )


def _check_name(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        hint = suggestion(name, known) or f" (there are: {', '.join(known)})"
        raise WildactError(f"unknown {what} '{name}'{hint}")
