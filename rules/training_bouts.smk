rule train_classifier:
    """A model of bouts, with its context, smoothing and thresholds chosen on held-out footage."""
    input:
        spans=RESULTS / "spans.parquet",
        truth=RESULTS / "annotations.parquet",
        codebooks=lambda w: codebooks_of(head(w)),
        footage=lambda w: of_clips(STUDY.training, "footage"),
        encodings=lambda w: encodings_of(STUDY.training, head(w)),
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
        cpu_ms=lambda w: 1000 + 100 * len(of_chunks(STUDY.training, "")),
        mem_mb=lambda w: 1500 + len(of_chunks(STUDY.training, "")),
    params:
        fold=lambda w: w.fold,
        head=lambda w: vars(head(w)),
        classifier=lambda w: SETTINGS["classifiers"][head(w).classifier],
        clips=lambda w: columns(STUDY.training, "id", "source"),
        tracks=lambda w: track_names(STUDY.training),
        max_rejected_share=SETTINGS["max_rejected_share"],
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/train_bouts.py"


rule export_bouts:
    """The bouts for BORIS and ELAN, in review/. A file that was corrected there is never touched."""
    input:
        bouts=EXPERIMENT / "bouts.parquet",
    output:
        EXPERIMENT / "exported.parquet",
    log:
        RESULTS / "logs/export_bouts/{experiment}.log",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 100 + 5 * len(STUDY.predicted),
        mem_mb=1000,
    params:
        folder=lambda w: f"review/{w.experiment}",
    script:
        "../workflow_scripts/export_bouts.py"


rule build_report:
    """One offline page with the ethograms, and its tables and figures in report/."""
    input:
        models=lambda w: of_experiments("model.wildact"),
        bouts=lambda w: of_experiments("bouts.parquet"),
        metrics=lambda w: of_experiments("metrics.parquet"),
        exported=lambda w: of_experiments("exported.parquet"),
        spans=RESULTS / "spans.parquet",
        truth=RESULTS / "annotations.parquet",
        rejected=RESULTS / "rejected.parquet",
        subjects=lambda w: if_subjects(of_clips(STUDY.clips, "subjects")),
        previews=lambda w: of_chunks(STUDY.predicted, "preview"),
    output:
        RESULTS / "stages.parquet",
        RESULTS / "report.html",
        directory(RESULTS / "report"),
    log:
        RESULTS / "logs/build_report.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=3000,
        mem_mb=2000,
    params:
        title=title,
        notes=lambda w: STUDY.notes(STUDY.clips),
        config=shown_settings,
    script:
        "../workflow_scripts/build_bout_report.py"
