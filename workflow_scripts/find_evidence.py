"""Find what speaks for one clip's label, by the model that did not train on it."""

from functools import lru_cache
from pathlib import Path

from wildact.classifiers import svm
from wildact.core.evidence import Evidence
from wildact.model.evidence import Witness
from wildact.model.recipe import Recipe
from wildact.model.samples import Sampler, load_codebooks
from wildact.model.spans import FINAL, read_spans
from wildact.storage.evidence import write_evidence
from wildact.storage.state import FITTED, read_state
from wildact.workflow.order import Order

REJECTED_AS = FITTED


@lru_cache(maxsize=1)
def folds_of(spans: Path) -> dict[str, int]:
    return {span.clip: span.fold for span in read_spans(spans) if span.fold is not None}


@lru_cache(maxsize=6)
def read_svm(path: Path) -> tuple[svm.Svm, bool]:
    state = read_state(path)
    return svm.load(state["fitted"]), state["on_subjects"]


def run(order: Order) -> None:
    params, given = order.params, order.input
    recipe, footage = Recipe.from_dict(params.recipe), order.recognisable()
    fold = folds_of(given.spans).get(params.clip, FINAL) if given.spans else FINAL
    classifier, on_subjects = read_svm(
        next(p for p in given.classifiers if p.stem == f"label.{fold}")
    )
    head = recipe.only(classifier.terms).heads["label"]
    sampler = Sampler(head, load_codebooks(head, given.codebooks), [])
    [files] = order.by_clip(
        given.encodings, given.descriptors, given.regions, given.subjects
    ).values()
    witness = Witness(
        classifier,
        sampler,
        footage,
        files,
        lambda name, path: order.open_features(path, params.readings[name]),
    )
    write_evidence(
        order.output,
        Evidence.concatenate(list(witness.evidence(recipe.candidates or [], on_subjects))),
    )
