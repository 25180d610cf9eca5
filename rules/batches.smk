# Read just before a run, by wildact_batching.py. Each rule gives way to one of the same name, whose
# job carries out a batch of its tasks. Snakemake sees only a receipt, so it never deletes a result.
for stage, written in WILDACT.rules.items():

    rule:
        name:
            stage
        input:
            lambda w: WILDACT.run.receipts_before(w.batch),
            lambda w: ancient(WILDACT.run.orders_to_wait_for(w.batch)),
        output:
            touch(WILDACT.run.results / f".wildact/jobs/{stage}/{{batch}}.done"),
        log:
            WILDACT.run.results / f"logs/{stage}/batch.{{batch}}.log",
        priority: written.priority
        conda:
            written.conda_env
        threads: 1
        resources:
            mem_mb=lambda w, attempt: WILDACT.run.request(w.batch, "memory_mb", attempt),
            runtime=lambda w, attempt: WILDACT.run.request(w.batch, "minutes", attempt),
        params:
            command=lambda w: WILDACT.command,
        shell:
            "{params.command} {wildcards.batch:q} 2> {log:q}"


rule collect:
    """Lets a target, or a user's own rule, wait for the batch that makes a file."""
    input:
        lambda w: WILDACT.receipts(w.wildact_file),
    output:
        "{wildact_file}",
    wildcard_constraints:
        wildact_file=WILDACT.files,
