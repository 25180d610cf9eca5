"""The top of the page: the main figures, and what a reader must know to trust them."""

from collections.abc import Iterator, Sequence

from wildact.evaluation.advice import unfamiliar_notes
from wildact.evaluation.bootstrap import MIN_GROUPS
from wildact.report.content import Summary, counted, decimal, percent
from wildact.report.findings import Findings
from wildact.report.results import Result, featured
from wildact.storage.results import scored_classes

_NAMES_LISTED = 6


def summarise(findings: Findings, results: Sequence[Result]) -> Summary:
    leader = featured(results)
    figures = {
        "Mean accuracy over classes": percent(leader.score("accuracy")),
        "Mean average precision": percent(leader.score("average_precision")),
        "Evidence overlap (IoU)": decimal(leader.score("evidence_iou"), 2),
    }
    present = {name: figure for name, figure in figures.items() if figure}
    cautions = [*_cautions(findings, leader), *findings.notes]
    strange = leader.predictions.filter(leader.predictions["unfamiliar"].fill_null(False))
    cautions += unfamiliar_notes([r["clip"] for r in strange.to_pylist() if not r["label"]], "clip")
    guess = 1 / max(len(set(leader.outcomes.labels)), 1)
    note = (
        f"For the model experiments/{leader.name}/model.wildact, with 95% intervals. "
        f"Guessing scores {guess:.1%}."
    )
    return Summary(_lead(findings, leader), note, present, cautions)


def _lead(findings: Findings, leader: Result) -> str:
    classes = {files.clip.label for files in findings.clips} - {None}
    text = f"{counted(len(findings.clips), 'clip')} in {counted(len(classes), 'class', 'classes')}."
    scored = len(leader.outcomes.clips)
    if not scored:
        return f"{text} No clip could be scored, so there are no scores."
    if findings.cross_validated:
        return (
            f"{text} Scores come from cross-validation over {counted(scored, 'clip')}: "
            "each was labelled by a model that had not been trained on it."
        )
    return (
        f"{text} Scores come from {counted(scored, 'test clip')}, which played no part in training."
    )


def _cautions(findings: Findings, leader: Result) -> Iterator[str]:
    if findings.rendered_demo:
        yield "These are the demo's rendered clips. Their scores say little about real footage."
    if rejected := len(set(findings.rejected["clip"].to_pylist())):
        left_out = counted(leader.value("clips_left_out"), "test clip")
        yield f"{counted(rejected, 'clip')} rejected: see below. These scores leave out {left_out}."
    outcomes = leader.outcomes
    if not outcomes.clips:
        return
    if (groups := leader.value("groups")) < min(MIN_GROUPS, len(outcomes.clips)):
        yield (
            f"The scored clips come from only {counted(groups, 'group')}. The intervals hold for "
            "more clips of the same people or films; new ones may score outside them."
        )
    known = scored_classes(leader.predictions.schema)
    if unknown := outcomes.classes[len(known) :]:
        yield f"Never seen in training, and so scored as 0: {_listed(unknown)}."
    if untested := [name for name in known if not leader.value("clips", name)]:
        yield f"No scored clip, and so left out of the means: {_listed(untested)}."


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")
