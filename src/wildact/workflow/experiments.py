"""From the config's `experiments` to recipes, with each name checked."""

from collections.abc import Collection

from wildact.core.errors import WildactError
from wildact.settings.config import Config, HeadSettings, suggestion
from wildact.workflow.recipe import Head, Recipe
from wildact.workflow.tables import CANDIDATES, FEATURES, LATENT_METHODS


def check_experiments(config: Config) -> None:
    if taken := sorted(config.own_features.keys() & FEATURES.keys()):
        raise WildactError(f"config: own_features.{taken[0]} is the name of a built-in feature")
    for name in (*config.experiments, *config.run):
        resolve(config, name, stereo=True)


def resolve(config: Config, name: str, stereo: bool) -> Recipe:
    _check_name("experiment", name, config.experiments)
    experiment = config.experiments[name]
    heads = {"label": experiment, "evidence": experiment.evidence}
    try:
        if experiment.evidence and not experiment.evidence.regions:
            raise WildactError("its `evidence` needs `regions`")
        return Recipe(name, {role: _head(config, h, stereo) for role, h in heads.items() if h})
    except WildactError as error:
        raise WildactError(f"config: experiments.{name}: {error}") from None


def _head(config: Config, head: HeadSettings, stereo: bool) -> Head:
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
    latent = config.classifiers[head.classifier].method in LATENT_METHODS
    if latent != bool(head.regions):
        need = "needs" if latent else "is not latent, so takes no"
        raise WildactError(f"the classifier '{head.classifier}' {need} `regions`")
    return Head(encodings, head.regions, head.classifier)


def _check_name(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        hint = suggestion(name, known) or f" (there are: {', '.join(known)})"
        raise WildactError(f"unknown {what} '{name}'{hint}")
