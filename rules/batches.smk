# Each per-clip rule has a twin that runs its script on many clips in one process, because a short
# clip costs less than Python's imports. A target under clips/ gets the per-clip rule itself.
for stage in (
    "inspect_clip",
    "calibrate",
    "estimate_scene_flow",
    "detect_interest_points",
    "describe_motion",
    "describe_video",
    "import_features",
    "propose_regions",
):

    rule:
        name:
            f"{stage}_batch"
        input:
            planned(f".wildact/jobs/{stage}/{{batch}}.done"),
        output:
            touch(RESULTS / f".wildact/jobs/{stage}/{{batch}}.done"),
        log:
            RESULTS / f"logs/{stage}_batch/{{batch}}.log",
        conda:
            "../envs/wildact.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb,
            runtime=minutes,
        params:
            script=script,
            results=results_folder,
        shell:
            "{params.script} {params.results:q} {input.orders:q} 2> {log:q}"
