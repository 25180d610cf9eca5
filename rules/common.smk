# What all rules share. Each runs workflow_scripts/<rule>.py on a file of orders from the planner.
import sys
from pathlib import Path

# A checkout runs its own library, whatever is installed.
LIBRARY = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent / "src"
if LIBRARY.is_dir():
    sys.path.insert(0, str(LIBRARY))

from wildact.workflow.launch import launch
from wildact.workflow.run import Request, Run
from wildact.workflow.tables import CANDIDATES, FEATURES

RUN = Run(config, plans=workflow.is_main_process)
RESULTS = RUN.prefix
JOBS = {}
STEREO_FEATURES = [name for name, kind in FEATURES.items() if kind.stereo]
VIDEO_FEATURES = [name for name, kind in FEATURES.items() if not kind.stereo]


wildcard_constraints:
    clip="[^/]+",
    batch="[^/]+",
    experiment="[^/]+",
    rig="|_uncalibrated",


def one_of(names):
    return "|".join(sorted(names)) or "(?!)"


def request():
    asked = workflow.dag_settings
    return Request(
        targets=asked.targets,
        forced={*asked.forcerun, *(asked.targets if asked.forcetargets else ())},
        force_all=asked.forceall,
        cores=(workflow.global_resources["_cores"].value or 1) if workflow.local_exec else None,
    )


def everything(wildcards):
    return RUN.everything(request())


def planned(product):
    """The inputs of the job that makes `product`, a pattern under the results folder."""

    def inputs(wildcards):
        job = RUN.job(product.format(**wildcards), request())
        orders = str(RESULTS / job.orders)
        JOBS[orders] = job
        return {"orders": ancient(orders), "after": [RESULTS / path for path in job.waits_for]}

    return unpack(inputs)


def memory_mb(wildcards, input, attempt):
    return JOBS[input.orders].memory_mb * 2 ** (attempt - 1)


def minutes(wildcards, input, attempt):
    return JOBS[input.orders].minutes * 2 ** (attempt - 1)


def results_folder(wildcards):
    return str(RUN.results)


def script(wildcards, input):
    in_conda = "conda" in map(str, workflow.deployment_settings.deployment_method)
    return launch(JOBS[input.orders].rule, RUN.results, in_conda, workflow.remote_exec)


onstart:
    for note in RUN.start():
        logger.warning(note)
