rule link_subjects:
    """One file for a long clip, in which each subject keeps its name from chunk to chunk."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        # For a short clip this is the output itself, so the rule is passed over.
        chunks=lambda w: of_chunks([w.clip], "subjects"),
    output:
        CLIPS / "{clip}/subjects.parquet",
    log:
        RESULTS / "logs/link_subjects/{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 10 + round(frames(w) / 200),
        mem_mb=1000,
    params:
        source=source,
    script:
        "../workflow_scripts/link_subjects.py"


rule find_subjects:
    """The animals or people in a chunk: from the pose file, or against a fixed camera's background."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
    output:
        CLIPS / "{clip}{chunk}/subjects.parquet",
    log:
        RESULTS / "logs/find_subjects/{clip}{chunk}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 50 + round(frames(w) / 20) if STUDY.posed else decoding_ms(w, 3),
        mem_mb=lambda w: decoding_mb(w, 700) + STUDY.posed * STUDY.glance(w.clip).frames // 500,
    params:
        source=source,
        chunk=chunk,
        file_frames=lambda w: STUDY.glance(w.clip).frames,
        subjects=lambda w: STUDY.clip(w.clip).subjects,
        posed=lambda w: STUDY.posed,
        pose=lambda w: STUDY.catalogue.file(STUDY.clip(w.clip).pose) if STUDY.posed else None,
    script:
        "../workflow_scripts/find_subjects.py"


ruleorder: link_subjects > find_subjects


rule describe_subjects:
    """Features of each subject: its movement, its place, its pose, and its look from close up."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        subjects=CLIPS / "{clip}{chunk}/subjects.parquet",
    output:
        CLIPS / "{clip}{chunk}/descriptors/{feature}.parquet",
    log:
        RESULTS / "logs/describe_subjects/{clip}{chunk}.{feature}.log",
    wildcard_constraints:
        feature=one_of(filter(of_subjects, FEATURES)),
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 5 + round(frames(w) * FEATURES[w.feature].frame_ms),
        mem_mb=lambda w: decoding_mb(w, 700),
    params:
        source=source,
        chunk=chunk,
        module=lambda w: code(FEATURES[w.feature].module),
        variant=lambda w: FEATURES[w.feature].variant,
        pictured=lambda w: "pictures" in FEATURES[w.feature].needs,
        working=SETTINGS["working"],
    script:
        "../workflow_scripts/describe_subjects.py"


rule measure_travel:
    """Each subject's distance in each bin of time, for the summaries."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        chunks=lambda w: of_chunks([w.clip], "subjects"),
    output:
        CLIPS / "{clip}/travel.parquet",
    log:
        RESULTS / "logs/measure_travel/{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 10 + round(frames(w) / 200),
        mem_mb=1000,
    params:
        source=source,
        summary_seconds=SETTINGS["summary_seconds"],
    script:
        "../workflow_scripts/measure_travel.py"
