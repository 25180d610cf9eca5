"""Every kind of feature, candidate region and classifier. A new one is a file and a line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """`module` does the work, with the config's `sections` as its settings.

    `frame_ms` is the measured CPU time for a frame, which sizes the jobs. `mirror` is the module
    whose function of that name gives the flipped clip's features. `variant` goes to `module`.
    `reads` names other files of the same chunk, such as "tubes" or "descriptors/tracks"; the
    function gets each one's path as a keyword, `tubes` or `tracks`.
    A feature that is a `view_of` another reads that one's file, through `view` in its module.
    `trust` weighs a source of candidates against the others, in rating where the actor is.
    """

    module: str
    sections: tuple[str, ...]
    frame_ms: float
    mirror: str | None = None
    variant: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    view_of: str | None = None
    stereo: bool = False
    generic_rig: bool = False
    pretrained: bool = False
    trust: float = 1

    @property
    def memory_mb(self) -> int:
        return 3000 if self.pretrained else 700


_MOTION_MIRROR = "wildact.features.motion3d.variants"
_TRACKS = "wildact.features.tracks.describe"


def _hadfield(variant: str, generic_rig: bool = False) -> Kind:
    module = "wildact.features.motion3d.describe"
    return Kind(
        module,
        ("motion3d",),
        1.7,
        _MOTION_MIRROR,
        variant=(variant,),
        stereo=True,
        generic_rig=generic_rig,
    )


FEATURES = {
    "hof": Kind("wildact.features.hof", ("interest_points", "motion3d"), 6.7, _MOTION_MIRROR),
    "motion3d_uncalibrated": _hadfield("motion3d_uncalibrated", generic_rig=True),
    "motion3d_unnormalised": _hadfield("motion3d_unnormalised"),
    "motion3d": _hadfield("motion3d"),
    "motion3d_roll": _hadfield("motion3d_roll"),
    "motion3d_pitch": _hadfield("motion3d_pitch"),
    "motion3d_pca": _hadfield("motion3d_pca"),
    "motion3d_upright": Kind("wildact.features.motion3d.upright", (), 1.7, stereo=True),
    "hog3d": Kind("wildact.features.hog3d", ("hog3d",), 3.3, "wildact.features.hog3d"),
    "tracks": Kind(_TRACKS, ("tracks",), 8.3, _TRACKS),
    "sparse_tracks": Kind(_TRACKS, ("sparse_tracks",), 5, _TRACKS),
    "turned_tracks": Kind(
        "wildact.features.tracks.turned", ("sparse_tracks",), 0, view_of="sparse_tracks"
    ),
    "network": Kind("wildact.features.network", ("network", "people"), 18, pretrained=True),
}


def stored_as(feature: str) -> str:
    """The name of its file in descriptors/."""
    return (feature in FEATURES and FEATURES[feature].view_of) or feature


CANDIDATES = {
    "objectness": Kind("wildact.regions.objectness.propose", ("objectness",), 3.3, trust=0.6),
    "tubes": Kind("wildact.regions.tubes.propose", ("tubes",), 1.7),
    "people": Kind("wildact.regions.people", ("people",), 12, pretrained=True, trust=2),
}

# The file of each source's candidates, in a clip's folder.
REGION_FILES = {name: name for name in CANDIDATES} | {"objectness": "regions"}
SOURCE_OF_FILE = {file: CANDIDATES[name] for name, file in REGION_FILES.items()}

# By the `method` of an entry of `classifiers`.
CLASSIFIERS = {
    "svm": "wildact.classifiers.svm",
    "global": "wildact.classifiers.latent",
    "lsvm": "wildact.classifiers.latent",
    "sclsvm": "wildact.classifiers.latent",
    "bouts": "wildact.timeline.model",
}
LATENT_METHODS = {"lsvm", "sclsvm"}
