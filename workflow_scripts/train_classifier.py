"""Train one head of an experiment on one fold's training clips."""

from importlib import import_module

import numpy as np
from natsort import natsorted

from wildact.model.rejections import check_classes, usable
from wildact.model.samples import read_sample
from wildact.settings.base import settings_for
from wildact.storage.state import write_state
from wildact.workflow.job import Order, run_job


def run(order: Order) -> None:
    args, labels = order.args, order.args["labels"]
    samples, rejected = usable(
        order.inputs["samples"], lambda paths: read_sample(paths, args["fold"], args["trusts"])[0]
    )
    check_classes(labels, rejected, need_all=args["is_final"])
    classes = natsorted(sorted({labels[clip] for clip in samples}))
    numbers = {name: number for number, name in enumerate(classes)}
    fit = import_module(args["module"]).fit
    classifier = fit(
        list(samples.values()),
        np.array([numbers[labels[clip]] for clip in samples]),
        np.array([args["groups"][clip] for clip in samples]),
        *settings_for(fit, [args["settings"]]),
        args["seed"],
    )
    state = {
        "method": args["settings"]["method"],
        "classes": classes,
        "summary": classifier.summary,
    }
    write_state(order.output, state | {"trusts": args["trusts"], "fitted": classifier.state()})


if __name__ == "__main__":
    run_job(run)
