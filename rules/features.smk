rule describe_motion:
    """Descriptors of scene flow: Hadfield's, and the upright one."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        scene_flow=lambda w: CLIPS / f"{w.clip}{w.chunk}/scene_flow{rig_of(w.feature)}.parquet",
        points=lambda w: CLIPS / f"{w.clip}{w.chunk}/interest_points{rig_of(w.feature)}.parquet",
    output:
        CLIPS / "{clip}{chunk}/descriptors/{feature}.parquet",
    log:
        RESULTS / "logs/describe_motion/{clip}{chunk}.{feature}.log",
    wildcard_constraints:
        feature=one_of(name for name, kind in FEATURES.items() if kind.stereo),
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, FEATURES[w.feature].frame_ms),
        mem_mb=700,
    params:
        source=source,
        chunk=chunk,
        module=lambda w: code(FEATURES[w.feature].module),
        variant=lambda w: FEATURES[w.feature].variant,
        settings=lambda w: settings_of(FEATURES[w.feature]),
    script:
        "../workflow_scripts/describe_motion.py"


rule describe_video:
    """Features of the left or only view: tracks, HOF, HOG3D, a pretrained network's."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        others=lambda w: of_clips([w.clip + w.chunk], *FEATURES[w.feature].reads),
        networks=lambda w: networks_of(FEATURES[w.feature]),
    output:
        CLIPS / "{clip}{chunk}/descriptors/{feature}.parquet",
    log:
        RESULTS / "logs/describe_video/{clip}{chunk}.{feature}.log",
    wildcard_constraints:
        feature=one_of(
            name
            for name, kind in FEATURES.items()
            if not (kind.stereo or kind.view_of or of_subjects(name))
        ),
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, FEATURES[w.feature].frame_ms),
        mem_mb=lambda w: decoding_mb(w, FEATURES[w.feature].memory_mb),
    params:
        source=source,
        chunk=chunk,
        module=lambda w: code(FEATURES[w.feature].module),
        settings=lambda w: settings_of(FEATURES[w.feature]),
    script:
        "../workflow_scripts/describe_video.py"


rule import_features:
    """The user's own descriptors, checked and stored like any other."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
    output:
        CLIPS / "{clip}{chunk}/descriptors/{feature}.parquet",
    log:
        RESULTS / "logs/import_features/{clip}{chunk}.{feature}.log",
    wildcard_constraints:
        feature=one_of(SETTINGS["own_features"]),
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 10 + round(frames(w) / 10),
        mem_mb=700,
    params:
        source=source,
        chunk=chunk,
        file=own_file,
    script:
        "../workflow_scripts/import_features.py"


rule propose_regions:
    """Candidates for the evidence. regions.parquet has the paper's, from objectness."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        others=lambda w: of_clips([w.clip + w.chunk], *SOURCE_OF_FILE[w.file].reads),
        networks=lambda w: networks_of(SOURCE_OF_FILE[w.file]),
    output:
        CLIPS / "{clip}{chunk}/{file}.parquet",
    log:
        RESULTS / "logs/propose_regions/{clip}{chunk}.{file}.log",
    wildcard_constraints:
        file=one_of(SOURCE_OF_FILE),
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: decoding_ms(w, SOURCE_OF_FILE[w.file].frame_ms),
        mem_mb=lambda w: decoding_mb(w, SOURCE_OF_FILE[w.file].memory_mb),
    params:
        source=source,
        chunk=chunk,
        module=lambda w: code(SOURCE_OF_FILE[w.file].module),
        settings=lambda w: settings_of(SOURCE_OF_FILE[w.file]),
    script:
        "../workflow_scripts/propose_regions.py"


rule identify_network:
    """Download a network once, and pin the jobs and the model to its very weights."""
    output:
        RESULTS / "networks/{section}.parquet",
    log:
        RESULTS / "logs/identify_network/{section}.log",
    wildcard_constraints:
        section="network|people",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=1000,
        mem_mb=500,
    params:
        model=lambda w: SETTINGS[w.section]["model"],
        revision=lambda w: SETTINGS[w.section]["revision"],
        digest=lambda w: SETTINGS[w.section]["digest"],
        copies=SETTINGS["network_copies"],
        folders=network_folders,
    script:
        "../workflow_scripts/identify_network.py"


rule list_rejected:
    """The clips that were left out, and why."""
    input:
        spans=lambda w: SPANS if STUDY.trainable else [],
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
