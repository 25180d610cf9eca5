"""Put an experiment's codebooks, classifiers and settings in one file."""

from dataclasses import asdict, replace

from wildact import __version__
from wildact.model.file import Model, write_model
from wildact.model.kinds import of_subjects
from wildact.model.recipe import Recipe
from wildact.storage.state import read_state
from wildact.workflow.order import Order


def run(order: Order) -> None:
    params, classifier = order.params, read_state(order.input.classifiers[0])
    weights = classifier["summary"].get("weights", {})
    used = [*filter(weights.get, weights), *classifier["summary"].get("in_trees", [])]
    recipe = Recipe.from_dict(params.recipe).only(used)
    # A model of clips that has no use for subjects need not look for them.
    if not classifier.get("on_subjects", True) and not any(map(of_subjects, recipe.features)):
        recipe = replace(recipe, has_subjects=False, posed=False)
    codebooks = {p.stem: read_state(p) for p in order.input.codebooks if p.stem in recipe.codebooks}
    about: dict = vars(params) | {"recipe": asdict(recipe)}
    model = Model(__version__, **about, codebooks=codebooks, classifiers={"label": classifier})
    for path in order.input.networks:
        model.settings[path.stem] |= read_state(path)
    write_model(order.output, model)
