# Words or Gaussians for one feature, from one fold's training clips.
use rule inspect_clip as fit_codebook with:
    input:
        planned(".wildact/jobs/fit_codebook/{batch}.done"),
    output:
        touch(RESULTS / ".wildact/jobs/fit_codebook/{batch}.done"),
    log:
        RESULTS / "logs/fit_codebook/{batch}.log",


# Sums over the whole clip, its blocks and its candidate regions, for every fold.
use rule inspect_clip as encode_clip with:
    input:
        planned(".wildact/jobs/encode_clip/{batch}.done"),
    output:
        touch(RESULTS / ".wildact/jobs/encode_clip/{batch}.done"),
    log:
        RESULTS / "logs/encode_clip/{batch}.log",


# An SVM, latent SVM or SCLSVM, with its settings chosen on the training clips.
use rule inspect_clip as train_classifier with:
    input:
        planned(".wildact/jobs/train_classifier/{batch}.done"),
    output:
        touch(RESULTS / ".wildact/jobs/train_classifier/{batch}.done"),
    log:
        RESULTS / "logs/train_classifier/{batch}.log",


# All that `wildact predict` needs, in one file.
use rule inspect_clip as pack_model with:
    input:
        planned("experiments/{experiment}/model.wildact"),
    output:
        RESULTS / "experiments/{experiment}/model.wildact",
    log:
        RESULTS / "logs/pack_model/{experiment}.log",
    localrule: True
