rule inspect_clip:
    """A clip's frames and times, its bars, and whether it must be rejected."""
    input:
        scans=scans,
        rendered=[] if STUDY.paths else RESULTS / "demo/videos/{clip}.mp4",
    output:
        CLIPS / "{clip}/footage.parquet",
    log:
        RESULTS / "logs/inspect_clip/{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w) // len(STUDY.chunks(w.clip)) + 1,
        mem_mb=lambda w: decoding_mb(w, 400),
    params:
        source=source,
        working=SETTINGS["working"],
    script:
        "../workflow_scripts/inspect_clip.py"


rule scan_chunk:
    """The decoding that inspection needs, for one stretch of a long clip."""
    output:
        CLIPS / "{clip}{chunk}/scan.parquet",
    log:
        RESULTS / "logs/scan_chunk/{clip}{chunk}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=decoding_ms,
        mem_mb=lambda w: decoding_mb(w, 400),
    params:
        source=source,
        stretch=lambda w: STUDY.stretch(w.clip, w.chunk),
        working=SETTINGS["working"],
    script:
        "../workflow_scripts/scan_chunk.py"


rule join_chunks:
    """One file for a long clip, made only when it is asked for by name."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        # For a short clip this is the output itself, so the rule is passed over.
        chunks=lambda w: of_chunks([w.clip], w.name),
    output:
        CLIPS / "{clip}/{name}.parquet",
    log:
        RESULTS / "logs/join_chunks/{clip}/{name}.log",
    wildcard_constraints:
        name=one_of(
            [r"descriptors/[\w-]+", r"scene_flow\w*", r"interest_points\w*", *SOURCE_OF_FILE]
        ),
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 10 + round(frames(w) / 10),
        mem_mb=1000,
    params:
        source=source,
    script:
        "../workflow_scripts/join_chunks.py"


ruleorder:
    join_chunks
    > estimate_scene_flow
    > detect_interest_points
    > describe_motion
    > describe_video
    > describe_subjects
    > import_features
    > propose_regions


if not STUDY.paths:

    rule render_demo:
        """With no `dataset`: a rendered stereo set, with its sheet and true boxes."""
        output:
            RESULTS / "demo/takes.parquet",
            RESULTS / "demo/clips.csv",
            RESULTS / "demo/boxes.csv",
            [RESULTS / "demo" / take.file for take in demo_script.takes()],
        log:
            RESULTS / "logs/render_demo.log",
        conda:
            "../envs/wildact.yaml"
        resources:
            cpu_ms=15_000,
            mem_mb=500,
        params:
            seed=SETTINGS["seed"],
        script:
            "../workflow_scripts/render_demo.py"
