# Focal length, rig pose and sideways shift, with an interval.
use rule inspect_clip as calibrate with:
    input:
        planned("clips/{clip}/calibration.parquet"),
    output:
        RESULTS / "clips/{clip}/calibration.parquet",
    log:
        RESULTS / "logs/calibrate/{clip}.log",


# Dense 3D position and velocity, from the clip's calibration or a generic one.
use rule inspect_clip as estimate_scene_flow with:
    input:
        planned("clips/{clip}/scene_flow{rig}.parquet"),
    output:
        RESULTS / "clips/{clip}/scene_flow{rig}.parquet",
    log:
        RESULTS / "logs/estimate_scene_flow/{clip}{rig}.log",


# Where the 3D motion descriptors are taken.
use rule inspect_clip as detect_interest_points with:
    input:
        planned("clips/{clip}/interest_points{rig}.parquet"),
    output:
        RESULTS / "clips/{clip}/interest_points{rig}.parquet",
    log:
        RESULTS / "logs/detect_interest_points/{clip}{rig}.log",
