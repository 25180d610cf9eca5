# wildact: labelled clips in; predictions, evidence boxes and a report out.
# Every setting is in config.yaml, and docs/architecture.md explains how jobs are planned.
from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/footage.smk"
include: "rules/geometry.smk"
include: "rules/features.smk"
include: "rules/batches.smk"
include: "rules/learning.smk"
include: "rules/results.smk"


rule all:
    default_target: True
    input:
        everything,
