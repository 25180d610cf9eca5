# wildact: labelled clips or annotated recordings in; labels, bouts and a report out.
# Every setting is in config.yaml, and docs/methods/architecture.md explains the rules.
from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/footage.smk"
include: "rules/geometry.smk"
include: "rules/subjects.smk"
include: "rules/features.smk"
include: "rules/encoding.smk"
include: "rules/bouts.smk" if STUDY.finds_bouts else "rules/labelling.smk"


if STUDY.model:

    include: "rules/given_model.smk"

else:

    include: "rules/training.smk"
    include: "rules/training_bouts.smk" if STUDY.finds_bouts else "rules/training_clips.smk"


rule all:
    default_target: True
    input:
        everything,


# A short clip costs less than Python's imports, so a job runs a rule on a batch of clips.
run_in_batches(workflow, STUDY, RESULTS)
