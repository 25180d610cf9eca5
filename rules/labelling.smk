rule find_evidence:
    """The subject or candidate region that speaks most for a clip's label, and the heat map."""
    input:
        spans=SPANS,
        codebooks=lambda w: codebooks_of(*heads(w)),
        classifiers=lambda w: classifiers_of(w.experiment, STUDY.folds),
        footage=CLIPS / "{clip}/footage.parquet",
        encodings=lambda w: encodings_of([w.clip], *heads(w)),
        descriptors=lambda w: of_chunks([w.clip], *descriptor_files(*heads(w))),
        regions=lambda w: of_chunks([w.clip], *candidate_files(STUDY.recipe(w.experiment))),
        subjects=lambda w: if_subjects(of_chunks([w.clip], "subjects"), w.experiment),
    output:
        EXPERIMENT / "evidence/{clip}.parquet",
    log:
        RESULTS / "logs/find_evidence/{experiment}.{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 20 + round(2 * frames(w)),
        mem_mb=1500,
    params:
        source=source,
        clip=lambda w: STUDY.clip(w.clip).id,
        recipe=lambda w: asdict(STUDY.recipe(w.experiment)),
        readings=readings,
    script:
        "../workflow_scripts/find_evidence.py"


rule predict_labels:
    """Labels and evidence boxes for test, unlabelled and cross-validated clips."""
    input:
        spans=SPANS,
        codebooks=lambda w: codebooks_of(*heads(w)),
        classifiers=lambda w: classifiers_of(w.experiment, STUDY.folds),
        footage=lambda w: of_clips(STUDY.predicted, "footage"),
        encodings=lambda w: encodings_of(STUDY.predicted, *heads(w)),
        regions=lambda w: of_chunks(STUDY.predicted, *region_files(*heads(w))),
        evidence=lambda w: evidence_of(STUDY.predicted, w.experiment),
    output:
        EXPERIMENT / "predictions.parquet",
        EXPERIMENT / "evidence.parquet",
    log:
        RESULTS / "logs/predict_labels/{experiment}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 200 + 10 * len(STUDY.predicted),
        mem_mb=training_mb,
    params:
        recipe=lambda w: asdict(STUDY.recipe(w.experiment)),
        modules=lambda w: [classifier_code(head) for head in heads(w)],
        clips=lambda w: columns(STUDY.predicted, "id", "label", "source", "columns"),
        total=lambda w: len(STUDY.clips),
        max_rejected_share=None if STUDY.model else SETTINGS["max_rejected_share"],
    script:
        "../workflow_scripts/predict_labels.py"


rule draw_evidence:
    """A clip again, with its label and evidence drawn in."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        predictions=EXPERIMENT / "predictions.parquet",
        evidence=EXPERIMENT / "evidence.parquet",
        heat=lambda w: evidence_of([w.clip], w.experiment),
    output:
        EXPERIMENT / "annotated/{clip}.parquet",
        EXPERIMENT / "annotated/{clip}.evidence.mp4",
    log:
        RESULTS / "logs/draw_evidence/{experiment}.{clip}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, 15 * min(megapixels(w), 2)),
        mem_mb=lambda w: decoding_mb(w, 700),
    params:
        source=source,
        clip=lambda w: STUDY.clip(w.clip).id,
    script:
        "../workflow_scripts/draw_evidence.py"


rule score_predictions:
    """Accuracy, average precision, ROI similarity and IoU, with intervals."""
    input:
        spans=SPANS,
        classifiers=lambda w: classifiers_of(w.experiment, ["final"]),
        predictions=EXPERIMENT / "predictions.parquet",
        evidence=EXPERIMENT / "evidence.parquet",
    output:
        EXPERIMENT / "metrics.parquet",
        EXPERIMENT / "suspect_labels.parquet",
    log:
        RESULTS / "logs/score_predictions/{experiment}.log",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=500,
        mem_mb=1500,
    params:
        boxes=lambda w: STUDY.true_boxes if STUDY.recipe(w.experiment).locates else None,
        groups=listed_groups,
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/score_predictions.py"
