"""Every kind of feature, candidate region and classifier. A new one is a file and a line here."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Kind:
    """`module` does the work, with the config's `sections` as its settings.

    `frame_ms` is the measured CPU time for a frame, which sizes the jobs. `mirror` is the module
    whose function of that name gives the flipped clip's features. `variant` goes to `module`.
    `reads` names other files of the same chunk, such as "tubes" or "descriptors/tracks"; the
    function gets each one's path as a keyword, `tubes` or `tracks`.
    A feature that is a `view_of` another reads that one's file, through the module `view`.
    `trust` weighs a source of candidates against the others, in rating where the actor is.
    Each of its candidates `covers` anything, what moves of one actor, or all of one.
    `needs` is what it is made from. `words` say, for the report, what it tells the classifier.
    An optional feature that is `presumed` counts from the start, wherever most clips have it.
    """

    module: str
    sections: tuple[str, ...]
    frame_ms: float
    mirror: str | None = None
    variant: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    view_of: str | None = None
    view: str | None = None
    stereo: bool = False
    generic_rig: bool = False
    pretrained: bool = False
    trust: float = 1
    covers: Literal["anything", "motion", "actor"] = "motion"
    needs: tuple[Literal["pictures", "subjects", "poses"], ...] = ("pictures",)
    presumed: bool = False
    words: str = ""

    @property
    def memory_mb(self) -> int:
        return 3000 if self.pretrained else 700


_MOTION_MIRROR = "wildact.features.motion3d.variants"
_TRACKS = "wildact.features.tracks.describe"
_SCENERY = "wildact.features.scenery"
_TURNED, _ANY_HEADING = "wildact.features.tracks.turned", "look and motion, whatever the heading"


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


def _measure(variant: str, words: str, presumed: bool = False) -> Kind:
    module = "wildact.features.measures"
    return Kind(
        module, (), 0.02, variant=(variant,), needs=("subjects",), presumed=presumed, words=words
    )


FEATURES = {
    "hof": Kind("wildact.features.hof", ("interest_points", "motion3d"), 6.7, _MOTION_MIRROR),
    "motion3d_uncalibrated": _hadfield("motion3d_uncalibrated", generic_rig=True),
    "motion3d_unnormalised": _hadfield("motion3d_unnormalised"),
    "motion3d": _hadfield("motion3d"),
    "motion3d_roll": _hadfield("motion3d_roll"),
    "motion3d_pitch": _hadfield("motion3d_pitch"),
    "motion3d_pca": _hadfield("motion3d_pca"),
    "motion3d_upright": Kind(
        "wildact.features.motion3d.upright", (), 1.7, stereo=True, words="motion in 3D"
    ),
    "hog3d": Kind("wildact.features.hog3d", ("hog3d",), 3.3, "wildact.features.hog3d"),
    "tracks": Kind(_TRACKS, ("tracks",), 4.5, _TRACKS, words="look and motion in the picture"),
    "sided_tracks": Kind(
        _TRACKS, ("tracks",), 0, _TRACKS, view_of="tracks", words="left against right"
    ),
    "dense_turned_tracks": Kind(
        _TRACKS, ("tracks",), 0, view_of="tracks", view=_TURNED, words=_ANY_HEADING
    ),
    "sparse_tracks": Kind(
        _TRACKS, ("sparse_tracks",), 3, _TRACKS, words="look and motion, with their side and place"
    ),
    "turned_tracks": Kind(
        _TRACKS, ("sparse_tracks",), 0, view_of="sparse_tracks", view=_TURNED, words=_ANY_HEADING
    ),
    "scenery": Kind(_SCENERY, (), 0.3, _SCENERY, words="objects, places and colours"),
    "network": Kind(
        "wildact.features.network",
        ("network", "people"),
        18,
        pretrained=True,
        words="the pretrained network",
    ),
    "subject_close_up": Kind(
        "wildact.features.close_up",
        (),
        1,
        needs=("subjects", "pictures"),
        presumed=True,
        words="each subject's look, close up and whichever way it faces",
    ),
    "subject_movement": _measure("movement", "speed, shape and distance to others", presumed=True),
    "keypoints": replace(
        _measure("keypoints", "the pose", presumed=True), needs=("subjects", "poses")
    ),
    "subject_turning": _measure("turning", "turning left against turning right"),
    "subject_bearing": _measure("bearing", "which way a subject faces and goes in the picture"),
    "subject_place": _measure("place", "where in the picture a subject is"),
}


def of_subjects(feature: str) -> bool:
    return feature in FEATURES and "subjects" in FEATURES[feature].needs


def stored_as(feature: str) -> str:
    """The name of its file in descriptors/."""
    return (feature in FEATURES and FEATURES[feature].view_of) or feature


CANDIDATES = {
    "objectness": Kind(
        "wildact.regions.objectness.propose", ("objectness",), 3.3, trust=0.6, covers="anything"
    ),
    "tubes": Kind("wildact.regions.tubes.propose", ("tubes", "tracks"), 1),
    "people": Kind(
        "wildact.regions.people", ("people",), 12, pretrained=True, trust=2, covers="actor"
    ),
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
