# Hadfield's descriptors of scene flow.
use rule inspect_clip as describe_motion with:
    input:
        planned("clips/{clip}/descriptors/{feature}.parquet"),
    output:
        RESULTS / "clips/{clip}/descriptors/{feature}.parquet",
    log:
        RESULTS / "logs/describe_motion/{clip}.{feature}.log",
    wildcard_constraints:
        feature=one_of(STEREO_FEATURES),


# Features of the left or only view: HOF, HOG3D, tracks, a pretrained network's.
use rule inspect_clip as describe_video with:
    input:
        planned("clips/{clip}/descriptors/{feature}.parquet"),
    output:
        RESULTS / "clips/{clip}/descriptors/{feature}.parquet",
    log:
        RESULTS / "logs/describe_video/{clip}.{feature}.log",
    wildcard_constraints:
        feature=one_of(VIDEO_FEATURES),


# The user's own descriptors, checked and stored like any other.
use rule inspect_clip as import_features with:
    input:
        planned("clips/{clip}/descriptors/{feature}.parquet"),
    output:
        RESULTS / "clips/{clip}/descriptors/{feature}.parquet",
    log:
        RESULTS / "logs/import_features/{clip}.{feature}.log",
    wildcard_constraints:
        feature=one_of(RUN.config.own_features),


# Candidates for the evidence. regions.parquet has the paper's, from objectness.
use rule inspect_clip as propose_regions with:
    input:
        planned("clips/{clip}/{source}.parquet"),
    output:
        RESULTS / "clips/{clip}/{source}.parquet",
    log:
        RESULTS / "logs/propose_regions/{clip}.{source}.log",
    wildcard_constraints:
        source=one_of({"regions", *CANDIDATES} - {"objectness"}),
