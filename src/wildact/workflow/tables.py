"""Every kind of feature, candidate region and classifier. A new one is a file and a line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """`module` does the work, with the config's `sections` as its settings.

    `seconds` is the measured CPU time for 30 frames, which sizes the jobs. `mirror` is the module
    whose function of that name gives the flipped clip's features. `variant` goes to `module`.
    `trust` weighs a source of candidates against the others, in rating where the actor is.
    """

    module: str
    sections: tuple[str, ...]
    seconds: float
    mirror: str | None = None
    variant: tuple[str, ...] = ()
    stereo: bool = False
    generic_rig: bool = False
    pretrained: bool = False
    trust: float = 1


_MOTION_MIRROR = "wildact.features.motion3d.variants"
_TRACKS = "wildact.features.tracks.describe"


def _hadfield(variant: str, generic_rig: bool = False) -> Kind:
    module = "wildact.features.motion3d.describe"
    return Kind(
        module,
        ("motion3d",),
        0.05,
        _MOTION_MIRROR,
        (variant,),
        stereo=True,
        generic_rig=generic_rig,
    )


FEATURES = {
    "hof": Kind("wildact.features.hof", ("interest_points", "motion3d"), 0.2, _MOTION_MIRROR),
    "motion3d_uncalibrated": _hadfield("motion3d_uncalibrated", generic_rig=True),
    "motion3d_unnormalised": _hadfield("motion3d_unnormalised"),
    "motion3d": _hadfield("motion3d"),
    "motion3d_roll": _hadfield("motion3d_roll"),
    "motion3d_pitch": _hadfield("motion3d_pitch"),
    "motion3d_pca": _hadfield("motion3d_pca"),
    "motion3d_upright": Kind("wildact.features.motion3d.upright", (), 0.05, stereo=True),
    "hog3d": Kind("wildact.features.hog3d", ("hog3d",), 0.1, "wildact.features.hog3d"),
    "tracks": Kind(_TRACKS, ("tracks",), 0.25, _TRACKS),
    "network": Kind("wildact.features.network", ("network", "people"), 0.55, pretrained=True),
}

CANDIDATES = {
    "objectness": Kind("wildact.regions.objectness.propose", ("objectness",), 0.1, trust=0.6),
    "tubes": Kind("wildact.regions.tubes.propose", ("tubes",), 0.05),
    "people": Kind("wildact.regions.people", ("people",), 0.35, pretrained=True, trust=2),
}

# By the `method` of an entry of `classifiers`.
CLASSIFIERS = {
    "svm": "wildact.classifiers.svm",
    "global": "wildact.classifiers.latent",
    "lsvm": "wildact.classifiers.latent",
    "sclsvm": "wildact.classifiers.latent",
}
LATENT_METHODS = {"lsvm", "sclsvm"}
