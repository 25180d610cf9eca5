"""Write one chunk's video with its behaviours, their evidence and the timeline around it."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
import pyarrow as pa

from wildact.core.evidence import Heat
from wildact.model.finding import fold_state, load_finder
from wildact.model.recipe import Recipe
from wildact.model.samples import load_codebooks
from wildact.report.annotated_bouts import write_annotated_chunk
from wildact.storage.subjects import read_subjects
from wildact.timeline.evidence import Voters
from wildact.timeline.timeline import read_timelines, side_by_side
from wildact.workflow.order import Order

REJECTED_AS = pa.schema([("start", pa.float64())])

# A recording's chunks follow each other in a batch.
read_cached = lru_cache(maxsize=1)(read_timelines)


def run(order: Order) -> None:
    head = Recipe.from_dict(order.params.recipe).heads["label"]
    timelines, about = read_cached(order.input.timeline)
    codebooks = load_codebooks(head, order.input.codebooks)
    state = fold_state(order.input.classifiers, about["fold"])
    feature, file = next(iter(codebooks)), order.open_features(order.input.descriptors)
    features = file.read()
    features = features.take(np.argsort(features.frame, kind="stable"))
    votes = np.ones((len(features), len(about["classes"])))
    if state and len(features):
        finder = load_finder(state, codebooks, 0)
        votes = codebooks[feature].votes(features, file.extent, finder.directions(feature))

    whole = order.footage()
    chunk = whole.part(order.frames)
    subjects = next(
        (read_subjects(path).during(order.frames) for path in order.input.subjects), None
    )
    voters, count = Voters(chunk, features, votes, subjects), len(about["classes"])
    boxes = defaultdict(list)
    for number, timeline in enumerate(timelines):
        for frame, behaviour, box in voters.boxes(timeline):
            boxes[frame].append((number * count + behaviour, box))
    heat = Heat.concatenate(list(map(voters.heat, timelines)))
    write_annotated_chunk(order.outputs[1].path, chunk, side_by_side(timelines), boxes, heat)
    # Written last: its key vouches for the video.
    order.output.write(REJECTED_AS, [], {"start": chunk.shown[0] - whole.shown[0]})
