# wildact: labelled clips in; predictions, evidence boxes and a report out.
# Every setting is in config.yaml, and docs/architecture.md follows one clip through the rules.
from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/footage.smk"
include: "rules/geometry.smk"
include: "rules/features.smk"
include: "rules/encoding.smk"
include: "rules/predicting.smk"


if STUDY.model:

    include: "rules/given_model.smk"

else:

    include: "rules/training.smk"
    include: "rules/results.smk"


rule all:
    default_target: True
    input:
        everything,


# A short clip costs less than Python's imports, so a job runs a rule on a batch of clips.
run_in_batches(workflow, STUDY, RESULTS)
