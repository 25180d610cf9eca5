"""The animals or people in one chunk and its context: from its pose file, or from its pictures."""

from wildact.core.errors import ClipRejected
from wildact.storage.subjects import SUBJECTS, write_subjects
from wildact.subjects.finding import find_subjects
from wildact.subjects.posed import posed_subjects
from wildact.workflow.order import Order

REJECTED_AS = SUBJECTS


def run(order: Order) -> None:
    params = order.params
    if not params.posed:
        subjects = find_subjects(order.pictured_chunk(), params.file_frames, params.subjects)
    elif params.pose:
        subjects = posed_subjects(order.chunk(), params.pose, params.file_frames)
    else:
        raise ClipRejected("it has no pose file, and the model is trained on poses: give `pose`")
    write_subjects(order.output, [subjects])
