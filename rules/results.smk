rule score_predictions:
    """Accuracy, average precision, ROI similarity and IoU, with intervals."""
    input:
        spans=RESULTS / "spans.parquet",
        predictions=RESULTS / "experiments/{experiment}/predictions.parquet",
        evidence=RESULTS / "experiments/{experiment}/evidence.parquet",
    output:
        RESULTS / "experiments/{experiment}/metrics.parquet",
    log:
        RESULTS / "logs/score_predictions/{experiment}.log",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=500,
        mem_mb=1500,
    params:
        boxes=lambda w: STUDY.true_boxes if STUDY.recipe(w.experiment).regions else None,
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/score_predictions.py"


rule list_rejected:
    """The clips that were left out, and why."""
    input:
        spans=lambda w: RESULTS / "spans.parquet" if STUDY.trainable else [],
        descriptors=lambda w: of_chunks(STUDY.clips, *descriptor_files(*all_heads())),
        regions=lambda w: of_chunks(STUDY.clips, *region_files(*all_heads())),
    output:
        RESULTS / "rejected.parquet",
    log:
        RESULTS / "logs/list_rejected.log",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 100 + len(STUDY.clips),
        mem_mb=500,
    params:
        clips=lambda w: columns(STUDY.clips, "id", "source"),
        left_out=lambda w: STUDY.dataset.left_out,
        videos=lambda w: STUDY.dataset.left_out_videos,
    script:
        "../workflow_scripts/list_rejected.py"


rule build_report:
    """One offline page, with its tables and figures in report/."""
    input:
        models=lambda w: of_experiments("model.wildact"),
        predictions=lambda w: of_experiments("predictions.parquet"),
        evidence=lambda w: of_experiments("evidence.parquet"),
        metrics=lambda w: of_experiments("metrics.parquet"),
        spans=RESULTS / "spans.parquet",
        rejected=RESULTS / "rejected.parquet",
        footage=lambda w: of_clips(STUDY.clips, "footage"),
        calibrations=lambda w: of_clips(calibrated(), "calibration"),
        scene_flow=lambda w: of_chunks(calibrated(), "scene_flow"),
        regions=lambda w: of_chunks(STUDY.clips, *region_files(*all_heads())),
    output:
        RESULTS / "stages.parquet",
        RESULTS / "report.html",
        directory(RESULTS / "report"),
    log:
        RESULTS / "logs/build_report.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=10_000,
        mem_mb=2000,
    params:
        clips=lambda w: columns(STUDY.clips, "id", "source", "group", "label", "split"),
        title=", ".join(Path(path).absolute().name for path in STUDY.paths) or "Demo",
        notes=lambda w: STUDY.notes(STUDY.clips),
        # Where the results lie is no part of them.
        config={name: value for name, value in SETTINGS.items() if name != "results"},
    script:
        "../workflow_scripts/build_report.py"
