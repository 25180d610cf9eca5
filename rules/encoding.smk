rule encode_clip:
    """Sums of a chunk's features, by time bin and by candidate region. No label plays a part."""
    input:
        footage=CLIPS / "{clip}/footage.parquet",
        descriptors=lambda w: descriptors_of([w.clip + w.chunk], w.feature)[0],
        codebook=RESULTS / "codebooks/{feature}.{encoding}.parquet",
        regions=lambda w: of_clips(
            [w.clip + w.chunk], *map(REGION_FILES.get, w.sources.split(".")[1:])
        ),
    output:
        CLIPS / "{clip}{chunk}/encodings/{feature}.{encoding}{sources}.parquet",
    log:
        RESULTS / "logs/encode_clip/{clip}{chunk}.{feature}.{encoding}{sources}.log",
    wildcard_constraints:
        feature=r"[\w-]+",
        encoding=one_of(SETTINGS["encodings"]),
        sources=rf"(?:\.(?:{one_of(CANDIDATES)}))*",
    conda:
        "../envs/wildact.yaml"
    resources:
        cpu_ms=lambda w: 5 + round(frames(w) / (20 if is_light(w) else 1)),
        mem_mb=1000,
    params:
        source=source,
        chunk=chunk,
        reading=lambda w: reading(w.feature, w.encoding),
    script:
        "../workflow_scripts/encode_clip.py"
