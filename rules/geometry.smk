rule calibrate:
    """Focal length, rig pose and sideways shift, with an interval. One for all of a clip."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
    output:
        CLIPS / "{clip}/calibration.parquet",
    log:
        RESULTS / "logs/calibrate/{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 800 + round(2 * min(frames(w), 1000) * megapixels(w)),
        mem_mb=lambda w: decoding_mb(w, 700),
    params:
        source=source,
        focal_px=lambda w: STUDY.clip(w.clip).focal_px,
        file=lambda w: STUDY.catalogue.file(STUDY.clip(w.clip).calibration),
        calibration=SETTINGS["calibration"],
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/calibrate.py"


rule estimate_scene_flow:
    """Dense 3D position and velocity, from the clip's calibration or a generic one."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        calibration=lambda w: [] if w.rig else CLIPS / "{clip}/calibration.parquet",
    output:
        CLIPS / "{clip}{chunk}/scene_flow{rig}.parquet",
    log:
        RESULTS / "logs/estimate_scene_flow/{clip}{chunk}{rig}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, 70 * min(megapixels(w), 0.52)),
        mem_mb=lambda w: decoding_mb(w, 1000),
    params:
        source=source,
        chunk=chunk,
        scene_flow=SETTINGS["scene_flow"],
        fps=lambda w: None if SETTINGS["scene_flow"]["every_frame"] else SETTINGS["working"]["fps"],
    script:
        "../workflow_scripts/estimate_scene_flow.py"


rule detect_interest_points:
    """Where the 3D motion descriptors are taken."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        scene_flow=CLIPS / "{clip}{chunk}/scene_flow{rig}.parquet",
    output:
        CLIPS / "{clip}{chunk}/interest_points{rig}.parquet",
    log:
        RESULTS / "logs/detect_interest_points/{clip}{chunk}{rig}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, 0.7),
        mem_mb=lambda w: decoding_mb(w, 700),
    params:
        source=source,
        chunk=chunk,
        working=SETTINGS["working"],
        interest_points=SETTINGS["interest_points"],
    script:
        "../workflow_scripts/detect_interest_points.py"
