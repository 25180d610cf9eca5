"""An experiment, resolved for mono or for stereo clips. A model file holds one."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from wildact.core.errors import WildactError
from wildact.core.extras import require_networks, require_poselib
from wildact.model.kinds import CANDIDATES, FEATURES, LATENT_METHODS, Kind
from wildact.settings.config import Config, HeadSettings, suggestion

_STEREO_SECTIONS = ("seed", "calibration", "scene_flow", "interest_points")


@dataclass(frozen=True)
class Head:
    """One classifier: the encoding of each of its features, and its sources of candidates."""

    encodings: dict[str, str]
    regions: list[str]
    classifier: str

    def encoded(self, feature: str) -> str:
        """The name of the feature's encodings, in a clip's folder."""
        return ".".join([self.codebook(feature), *self.regions])

    def codebook(self, feature: str) -> str:
        return f"{feature}.{self.encodings[feature]}"


@dataclass(frozen=True)
class Recipe:
    """The head `label` gives the label. The evidence comes from the last head that has regions."""

    name: str
    heads: dict[str, Head]

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        return cls(fields["name"], {role: Head(**head) for role, head in fields["heads"].items()})

    @property
    def features(self) -> list[str]:
        return _unique(name for head in self.heads.values() for name in head.encodings)

    @property
    def regions(self) -> list[str]:
        return _unique(name for head in self.heads.values() for name in head.regions)

    @property
    def codebooks(self) -> list[str]:
        return _unique(h.codebook(feature) for h in self.heads.values() for feature in h.encodings)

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
            "encodings": [encoding for head in heads for encoding in head.encodings.values()],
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
    if taken := sorted(config.own_features.keys() & FEATURES.keys()):
        raise WildactError(f"config: own_features.{taken[0]} is the name of a built-in feature")
    for name in (*config.experiments, *config.run):
        resolve(config, name, stereo=True)
        if config.experiments[name].bouts:
            resolve(config, name, stereo=True, bouts=True)


def resolve(config: Config, name: str, stereo: bool, bouts: bool = False) -> Recipe:
    _check_name("experiment", name, config.experiments)
    experiment = config.experiments[name]
    heads = {"label": experiment, "evidence": experiment.evidence}
    if bouts:
        plain = experiment.model_copy(update={"regions": [], "classifier": "bouts"})
        heads = {"label": experiment.bouts or plain}
    try:
        if experiment.evidence and not experiment.evidence.regions:
            raise WildactError("its `evidence` needs `regions`")
        return Recipe(
            name, {role: _head(config, h, stereo, bouts) for role, h in heads.items() if h}
        )
    except WildactError as error:
        raise WildactError(f"config: experiments.{name}: {error}") from None


def _head(config: Config, head: HeadSettings, stereo: bool, bouts: bool) -> Head:
    encodings = {}
    for feature in head.features + (head.stereo_features if stereo else []):
        _check_name("feature", feature, [*FEATURES, *config.own_features])
        encoding = head.encoding if isinstance(head.encoding, str) else head.encoding.get(feature)
        if encoding is None:
            raise WildactError(f"`encoding` has no entry for '{feature}'")
        _check_name("encoding", encoding, config.encodings)
        encodings[feature] = encoding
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
    return Head(encodings, head.regions, head.classifier)


def _check_name(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        hint = suggestion(name, known) or f" (there are: {', '.join(known)})"
        raise WildactError(f"unknown {what} '{name}'{hint}")
