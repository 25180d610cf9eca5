# Labels and evidence boxes for test, unlabelled and cross-validated clips.
use rule inspect_clip as predict_labels with:
    input:
        planned("experiments/{experiment}/predictions.parquet"),
    output:
        RESULTS / "experiments/{experiment}/predictions.parquet",
        RESULTS / "experiments/{experiment}/evidence.parquet",
    log:
        RESULTS / "logs/predict_labels/{experiment}.log",


# Accuracy, average precision, ROI similarity and IoU, with intervals.
use rule inspect_clip as score_predictions with:
    input:
        planned("experiments/{experiment}/metrics.parquet"),
    output:
        RESULTS / "experiments/{experiment}/metrics.parquet",
    log:
        RESULTS / "logs/score_predictions/{experiment}.log",
    localrule: True


# The clips that were left out, and why.
use rule inspect_clip as list_rejected with:
    input:
        planned("rejected.parquet"),
    output:
        RESULTS / "rejected.parquet",
    log:
        RESULTS / "logs/list_rejected.log",
    localrule: True


# One offline page, with its tables and figures in report/.
use rule inspect_clip as build_report with:
    input:
        planned("report.html"),
    output:
        RESULTS / "report.html",
        RESULTS / "stages.parquet",
    log:
        RESULTS / "logs/build_report.log",
