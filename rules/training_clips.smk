rule train_classifier:
    """An SVM, latent SVM or SCLSVM, with its settings chosen on the spans that it trains on."""
    input:
        spans=RESULTS / "spans.parquet",
        codebooks=lambda w: codebooks_of(head(w)),
        encodings=lambda w: encodings_of(STUDY.training, head(w)),
        regions=lambda w: of_chunks(STUDY.training, *region_files(head(w))),
        footage=lambda w: of_clips(STUDY.training, "footage"),
        subjects=lambda w: if_subjects(of_chunks(STUDY.training, "subjects"), w.experiment),
    output:
        EXPERIMENT / "classifiers/{role}.{fold}.parquet",
    log:
        RESULTS / "logs/train_classifier/{experiment}.{role}.{fold}.log",
    wildcard_constraints:
        role="label",
        fold=r"final|\d+",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 500 + len(STUDY.training) * (50 if head(w).regions else 15),
        mem_mb=training_mb,
    params:
        fold=lambda w: w.fold,
        head=lambda w: vars(head(w)),
        posed=lambda w: STUDY.posed,
        module=lambda w: classifier_code(head(w)),
        classifier=lambda w: SETTINGS["classifiers"][head(w).classifier],
        max_rejected_share=SETTINGS["max_rejected_share"],
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/train_classifier.py"


rule build_report:
    """One offline page, with its tables and figures in report/."""
    input:
        models=lambda w: of_experiments("model.wildact"),
        predictions=lambda w: of_experiments("predictions.parquet"),
        evidence=lambda w: of_experiments("evidence.parquet"),
        heat=lambda w: [p for r in STUDY.recipes for p in evidence_of(STUDY.predicted, r.name)],
        metrics=lambda w: of_experiments("metrics.parquet"),
        spans=RESULTS / "spans.parquet",
        rejected=RESULTS / "rejected.parquet",
        footage=lambda w: of_clips(STUDY.clips, "footage"),
        subjects=lambda w: if_subjects(of_clips(STUDY.clips, "subjects")),
        calibrations=lambda w: of_clips(calibrated(), "calibration"),
        scene_flow=lambda w: of_chunks(calibrated(), "scene_flow"),
        regions=lambda w: of_chunks(STUDY.predicted, *candidate_files(*STUDY.recipes)),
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
        title=title,
        notes=lambda w: STUDY.notes(STUDY.clips),
        config=shown_settings,
    script:
        "../workflow_scripts/build_report.py"
