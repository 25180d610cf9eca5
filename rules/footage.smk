# Decode the clip once: its frames and times, its bars, and whether it must be rejected.
# The other rules inherit this one's environment, threads, resources and command.
rule inspect_clip:
    input:
        planned("clips/{clip}/footage.parquet"),
    output:
        RESULTS / "clips/{clip}/footage.parquet",
    log:
        RESULTS / "logs/inspect_clip/{clip}.log",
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


# With no `dataset`: a rendered stereo set, with its sheet and true boxes.
use rule inspect_clip as render_demo with:
    input:
        planned("demo/takes.parquet"),
    output:
        RESULTS / "demo/takes.parquet",
        RESULTS / "demo/clips.csv",
        RESULTS / "demo/boxes.csv",
    log:
        RESULTS / "logs/render_demo.log",
