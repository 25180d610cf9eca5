rule unpack_model:
    """With the `model` setting, its codebooks and classifiers stand in for trained ones."""
    output:
        codebooks_of(*all_heads()),
        classifiers_of(STUDY.recipes[0].name, ["final"]),
    log:
        RESULTS / "logs/unpack_model.log",
    localrule: True
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=50,
        mem_mb=1500,
    params:
        model=lambda w: STUDY.catalogue.file(SETTINGS["model"]),
        windows=STUDY.finds_bouts,
    script:
        "../workflow_scripts/unpack_model.py"
