rule fit_codebook:
    """Words or Gaussians for one feature, from training clips, whatever their labels and folds."""
    input:
        descriptors=lambda w: descriptors_of(STUDY.codebook_sample(w.encoding), w.feature),
    output:
        RESULTS / "codebooks/{feature}.{encoding}.parquet",
    log:
        RESULTS / "logs/fit_codebook/{feature}.{encoding}.log",
    wildcard_constraints:
        feature=r"[\w-]+",
        encoding=one_of(SETTINGS["encodings"]),
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: min(1000 + 30 * len(STUDY.training), 20_000) // (8 if is_light(w) else 1),
        mem_mb=2500,
    params:
        encoding=lambda w: SETTINGS["encodings"][w.encoding],
        reading=lambda w: reading(w.feature, w.encoding),
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/fit_codebook.py"


rule take_thumbnails:
    """Tiny pictures of every frame of a labelled clip."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
    output:
        CLIPS / "{clip}{chunk}/thumbnails.parquet",
    log:
        RESULTS / "logs/take_thumbnails/{clip}{chunk}.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=decoding_ms,
        mem_mb=lambda w: decoding_mb(w, 400),
    params:
        source=source,
        chunk=chunk,
    script:
        "../workflow_scripts/take_thumbnails.py"


rule find_copies:
    """The labelled clips that are the same footage, and so must stay on one side of a score."""
    input:
        thumbnails=lambda w: of_chunks(STUDY.labelled, "thumbnails"),
    output:
        RESULTS / "copies.parquet",
    log:
        RESULTS / "logs/find_copies.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 100 + 2 * len(STUDY.labelled),
        mem_mb=2000,
    params:
        clips=lambda w: columns(STUDY.labelled, "id", "source"),
    script:
        "../workflow_scripts/find_copies.py"


rule list_spans:
    """Labels enter here, as spans of frames, each with its group and its side of the score."""
    input:
        footage=lambda w: of_clips(STUDY.labelled, "footage"),
        copies=RESULTS / "copies.parquet",
    output:
        RESULTS / "spans.parquet",
    log:
        RESULTS / "logs/list_spans.log",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 100 + len(STUDY.labelled),
        mem_mb=500,
    params:
        clips=lambda w: columns(STUDY.labelled, "id", "source", "group", "label", "split"),
        folds=lambda w: len(STUDY.folds) - 1,
        seed=SETTINGS["seed"],
    script:
        "../workflow_scripts/list_spans.py"


rule pack_model:
    """All that `wildact predict` needs, in one file."""
    input:
        codebooks=lambda w: codebooks_of(*heads(w)),
        classifiers=lambda w: classifiers_of(w.experiment, ["final"]),
        networks=lambda w: networks_of(*STUDY.recipe(w.experiment).kinds),
    output:
        EXPERIMENT / "model.wildact",
    log:
        RESULTS / "logs/pack_model/{experiment}.log",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=200,
        mem_mb=training_mb,
    params:
        recipe=lambda w: asdict(STUDY.recipe(w.experiment)),
        settings=lambda w: STUDY.recipe(w.experiment).settings_in_use(SETTINGS),
        packings=lambda w: STUDY.packings,
        clip_seconds=lambda w: STUDY.clip_seconds,
    script:
        "../workflow_scripts/pack_model.py"
