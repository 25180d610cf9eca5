rule list_annotations:
    """Annotations enter here, as each recording's bouts and the stretches that were watched."""
    input:
        footage=lambda w: of_clips(STUDY.labelled, "footage"),
    output:
        RESULTS / "annotations.parquet",
    log:
        RESULTS / "logs/list_annotations.log",
    # A mistake in them should stop the run before the footage is described.
    priority: 1
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 100 + 5 * len(STUDY.labelled),
        mem_mb=1000,
    params:
        clips=lambda w: columns(STUDY.labelled, "id", "source"),
        observed=lambda w: {c: [vars(o) for o in own] for c, own in STUDY.observed.items()},
        tracks=lambda w: track_names(STUDY.labelled),
        lengths=lambda w: {
            clip: STUDY.file_seconds(STUDY.clip(clip).source) for clip in STUDY.labelled
        },
    script:
        "../workflow_scripts/list_annotations.py"


rule find_bouts:
    """One recording's timeline, by the model that did not train on it."""
    input:
        spans=SPANS,
        codebooks=lambda w: codebooks_of(*heads(w)),
        classifiers=lambda w: classifiers_of(w.experiment, STUDY.folds),
        footage=CLIPS / "{clip}/footage.parquet",
        encodings=lambda w: encodings_of([w.clip], *heads(w)),
    output:
        EXPERIMENT / "recordings/{clip}.parquet",
    log:
        RESULTS / "logs/find_bouts/{experiment}.{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 50 + round(frames(w) / 30),
        mem_mb=1500,
    params:
        source=source,
        clip=lambda w: STUDY.clip(w.clip).id,
        recipe=lambda w: asdict(STUDY.recipe(w.experiment)),
        module=lambda w: classifier_code(*heads(w)),
        tracks=lambda w: track_names([w.clip]),
        clip_seconds=STUDY.model and STUDY.model.clip_seconds,
    script:
        "../workflow_scripts/find_bouts.py"


rule list_bouts:
    """The timelines of all recordings as tables, ready for statistics."""
    input:
        truth=TRUTH,
        timelines=lambda w: timelines_of(w.experiment),
        travel=lambda w: if_subjects(of_clips(STUDY.predicted, "travel"), w.experiment),
    output:
        EXPERIMENT / "bouts.parquet",
        EXPERIMENT / "timeline.parquet",
        EXPERIMENT / "summary.parquet",
        EXPERIMENT / "summary_by_time.parquet",
        EXPERIMENT / "summary_by_subject.parquet",
        EXPERIMENT / "to_check.parquet",
    log:
        RESULTS / "logs/list_bouts/{experiment}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 200 + 20 * len(STUDY.predicted),
        mem_mb=1500,
    params:
        clips=lambda w: columns(STUDY.predicted, "id", "source", "columns", "px_per_cm"),
        summary_seconds=SETTINGS["summary_seconds"],
        total=lambda w: len(STUDY.clips),
        max_rejected_share=None if STUDY.model else SETTINGS["max_rejected_share"],
    script:
        "../workflow_scripts/list_bouts.py"


rule score_bouts:
    """Agreement with the annotations, with intervals: in all, and in each recording."""
    input:
        spans=SPANS,
        truth=RESULTS / "annotations.parquet",
        bouts=EXPERIMENT / "bouts.parquet",
    output:
        EXPERIMENT / "metrics.parquet",
        EXPERIMENT / "metrics_by_recording.parquet",
    log:
        RESULTS / "logs/score_bouts/{experiment}.log",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=500,
        mem_mb=1500,
    params:
        groups=listed_groups,
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/score_bouts.py"


rule make_preview:
    """A small video of a chunk, which any browser plays."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
    output:
        CLIPS / "{clip}{chunk}/preview.parquet",
        CLIPS / "{clip}{chunk}/preview.mp4",
    log:
        RESULTS / "logs/make_preview/{clip}{chunk}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, 0.3),
        mem_mb=lambda w: decoding_mb(w, 400),
    params:
        source=source,
        chunk=chunk,
    script:
        "../workflow_scripts/make_preview.py"


rule draw_chunk:
    """A chunk again, with its behaviours, their evidence and a moving timeline."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        timeline=EXPERIMENT / "recordings/{clip}.parquet",
        codebooks=lambda w: codebooks_of(*heads(w)),
        classifiers=lambda w: classifiers_of(w.experiment, STUDY.folds),
        descriptors=lambda w: descriptors_of([w.clip + w.chunk], first_feature(w))[0],
        subjects=lambda w: if_subjects(of_clips([w.clip + w.chunk], "subjects"), w.experiment),
    output:
        EXPERIMENT / "drawn/{clip}{chunk}/part.parquet",
        EXPERIMENT / "drawn/{clip}{chunk}/part.mp4",
    log:
        RESULTS / "logs/draw_chunk/{experiment}.{clip}{chunk}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, 2 + 15 * min(megapixels(w), 2)),
        mem_mb=lambda w: decoding_mb(w, 700),
    params:
        source=source,
        chunk=chunk,
        recipe=lambda w: asdict(STUDY.recipe(w.experiment)),
        reading=lambda w: readings(w)[first_feature(w)] | {"mirror": None},
    script:
        "../workflow_scripts/draw_chunk.py"


rule draw_evidence:
    """The drawn chunks of a recording, as one video."""
    input:
        parts=lambda w: [
            f"{EXPERIMENT.parent}/{w.experiment}/drawn/{w.clip}{chunk}/part.parquet"
            for chunk in STUDY.chunks(w.clip)
        ],
    output:
        EXPERIMENT / "annotated/{clip}.parquet",
        EXPERIMENT / "annotated/{clip}.evidence.mp4",
    log:
        RESULTS / "logs/draw_evidence/{experiment}.{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 10 + round(frames(w) / 30),
        mem_mb=500,
    script:
        "../workflow_scripts/join_drawings.py"


if STUDY.model:

    rule build_page:
        """The ethograms, in one offline page."""
        input:
            truth=TRUTH,
            bouts=lambda w: of_experiments("bouts.parquet"),
            metrics=lambda w: of_experiments("metrics.parquet") if TRUTH else [],
            previews=lambda w: of_chunks(STUDY.predicted, "preview"),
        output:
            RESULTS / "ethograms.parquet",
            RESULTS / "ethograms.html",
        log:
            RESULTS / "logs/build_page.log",
        conda:
            "../envs/wildact.yaml"
        resources:
            cpu_ms=1000,
            mem_mb=1500,
        params:
            title=title,
            notes=lambda w: STUDY.notes(STUDY.clips),
        script:
            "../workflow_scripts/build_page.py"
