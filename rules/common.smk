# What the rules share. A `clip` is a folder under clips/. A `chunk` is what follows it in a path:
# nothing for a short clip, and /chunks/0007 for a part of a long one.
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path

# A checkout runs its own library, whatever is installed.
LIBRARY = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent / "src"
if LIBRARY.is_dir():
    sys.path.insert(0, str(LIBRARY))

from wildact_batching import one_line_errors, run_in_batches

from wildact.dataset.media import is_pose
from wildact.dataset.pose_files import video_stem
from wildact.demo import script as demo_script
from wildact.model.kinds import CANDIDATES, CLASSIFIERS, FEATURES, REGION_FILES, SOURCE_OF_FILE
from wildact.model.kinds import of_subjects, stored_as
from wildact.settings.config import load_config
from wildact.workflow.fingerprint import code
from wildact.workflow.study import Study

with one_line_errors():
    STUDY = Study(load_config(config))
SETTINGS = STUDY.settings
# Spelled as targets spell it.
RESULTS = Path(STUDY.config.results).expanduser()
RESULTS = RESULTS if RESULTS.is_absolute() else Path(os.path.relpath(RESULTS))
CLIPS = RESULTS / "clips"
EXPERIMENT = RESULTS / "experiments/{experiment}"
# Inputs that only some runs have.
SPANS = [] if STUDY.model else RESULTS / "spans.parquet"
TRUTH = RESULTS / "annotations.parquet" if SETTINGS["annotations"] else []


wildcard_constraints:
    clip="[^/]+",
    chunk=r"|/chunks/\d+",
    experiment=r"[\w-]+",
    rig="|_uncalibrated",


def one_of(names):
    return "|".join(sorted(names)) or "(?!)"


@one_line_errors()
def everything(wildcards):
    if STUDY.model and STUDY.finds_bouts:
        return RESULTS / "ethograms.parquet"
    if STUDY.model:
        return RESULTS / f"experiments/{STUDY.recipes[0].name}/predictions.parquet"
    return RESULTS / "report.html"


# Lists of input files


def of_clips(clips, *names):
    return [f"{CLIPS}/{clip}/{name}.parquet" for clip in clips for name in names]


def of_chunks(clips, *names):
    return of_clips([clip + chunk for clip in clips for chunk in STUDY.chunks(clip)], *names)


def of_experiments(file):
    return [RESULTS / f"experiments/{recipe.name}/{file}" for recipe in STUDY.recipes]


def scans(wildcards):
    clip = wildcards.clip
    whole = len(STUDY.chunks(clip)) < 2 or is_pose(STUDY.clip(clip).source.video)
    return [] if whole else of_chunks([clip], "scan")


def timelines_of(experiment):
    folder = RESULTS / f"experiments/{experiment}/recordings"
    return [f"{folder}/{clip}.parquet" for clip in STUDY.predicted]


def evidence_of(clips, experiment):
    """A latent classifier finds its own."""
    wanted = clips if STUDY.recipe(experiment).candidates is not None else []
    return [RESULTS / f"experiments/{experiment}/evidence/{clip}.parquet" for clip in wanted]


def codebooks_of(*heads):
    names = {head.codebook(kind) for head in heads for kind in head.kinds}
    return [RESULTS / f"codebooks/{name}.parquet" for name in sorted(names)]


def classifiers_of(experiment, folds):
    folder = RESULTS / f"experiments/{experiment}/classifiers"
    roles = STUDY.recipe(experiment).heads
    return [folder / f"{role}.{fold}.parquet" for fold in folds for role in roles]


def encodings_of(clips, *heads):
    names = {head.encoded(kind) for head in heads for kind in head.kinds}
    return of_chunks(clips, *(f"encodings/{name}" for name in sorted(names)))


def descriptor_files(*heads):
    return sorted({f"descriptors/{stored_as(name)}" for head in heads for name in head.encodings})


def descriptors_of(chunks, feature):
    return of_clips(chunks, f"descriptors/{stored_as(feature)}")


def region_files(*heads):
    return sorted({REGION_FILES[source] for head in heads for source in head.regions})


def candidate_files(*recipes):
    return sorted({REGION_FILES[source] for recipe in recipes for source in recipe.regions})


def if_subjects(files, experiment=None):
    recipes = [STUDY.recipe(experiment)] if experiment else STUDY.recipes
    return files if any(recipe.has_subjects for recipe in recipes) else []


def networks_of(*kinds):
    sections = {section for kind in kinds if kind.pretrained for section in kind.sections}
    return [RESULTS / f"networks/{section}.parquet" for section in sorted(sections)]


def heads(wildcards):
    return STUDY.recipe(wildcards.experiment).heads.values()


def head(wildcards):
    return STUDY.recipe(wildcards.experiment).heads[wildcards.role]


def first_feature(wildcards):
    return STUDY.recipe(wildcards.experiment).features[0]


def readings(wildcards):
    encodings = STUDY.recipe(wildcards.experiment).heads["label"].encodings
    return {feature: reading(feature, encoding) for feature, encoding in encodings.items()}


def all_heads():
    return [head for recipe in STUDY.recipes for head in recipe.heads.values()]


def calibrated():
    """Every clip, if any experiment uses a clip's own calibration."""
    kinds = [kind for recipe in STUDY.recipes for kind in recipe.kinds]
    return STUDY.clips if any(kind.stereo and not kind.generic_rig for kind in kinds) else []


def rig_of(feature):
    return "_uncalibrated" if FEATURES[feature].generic_rig else ""


# Params. One that is `Tracked` enters a key by its content, and not by its path.


def source(wildcards):
    return STUDY.source(wildcards.clip)


def chunk(wildcards):
    return STUDY.chunk(wildcards.clip, wildcards.chunk)


def columns(clips, *names):
    """By clip, these cells of its row and no others."""
    rows = (vars(clip) | {"source": vars(clip.source)} for clip in map(STUDY.clip, clips))
    return [[clip, {name: row[name] for name in names}] for clip, row in zip(clips, rows)]


def track_names(clips):
    return {STUDY.clip(clip).id: STUDY.track_names(clip) for clip in clips}


def listed_groups(wildcards):
    """For a given model. In training, spans.parquet has the groups, with copies joined."""
    return {clip.id: clip.group for clip in STUDY.clips.values() if STUDY.model}


def title(wildcards):
    return ", ".join(Path(path).absolute().name for path in STUDY.paths[:3]) or "Demo"


def shown_settings(wildcards):
    """Where the results lie is no part of them."""
    return {name: value for name, value in SETTINGS.items() if name != "results"}


def settings_of(kind):
    return {section: SETTINGS[section] for section in ("working", *kind.sections)}


def network_folders(wildcards):
    """What is in a folder can be swapped under the same name."""
    places = [SETTINGS[wildcards.section]["model"], *SETTINGS["network_copies"]]
    return [STUDY.catalogue.file(place) for place in places if os.path.isabs(place)]


def own_file(wildcards):
    pattern = SETTINGS["own_features"][wildcards.feature]
    clip = STUDY.clip(wildcards.clip)
    names = {"{clip}": clip.id, "{stem}": video_stem(clip.source.video)}
    return STUDY.catalogue.file(re.sub("{clip}|{stem}", lambda found: names[found[0]], pattern))


def reading(feature, encoding):
    """How its stored features are read: the modules of its mirror image and of its view."""
    kind, settings = FEATURES.get(feature), SETTINGS["encodings"][encoding]
    return {
        "mirror": code(kind.mirror) if kind and settings["mirror"] else None,
        "view": code(kind.view) if kind else None,
        "every": settings["every"],
    }


def classifier_code(head):
    return code(CLASSIFIERS[SETTINGS["classifiers"][head.classifier]["method"]])


# Measured costs. They size the batches and the progress bar, and change no result.


def frames(wildcards):
    start, end, rate = STUDY.seconds(wildcards.clip)
    parts = len(STUDY.chunks(wildcards.clip)) if getattr(wildcards, "chunk", "") else 1
    return max((end - start) * rate / parts, 1)


def megapixels(wildcards):
    glance = STUDY.glance(wildcards.clip)
    return glance.width * glance.height / 1e6


def is_light(wildcards):
    """Whether an encoding has little to do."""
    encoding = SETTINGS["encodings"][wildcards.encoding]
    return encoding["method"] == "ranges" or encoding["every"] > 1


def decoding_ms(wildcards, more_a_frame=0):
    return round(10 + frames(wildcards) * (2 * megapixels(wildcards) + more_a_frame))


def decoding_mb(wildcards, more):
    """A decoder holds up to about 20 frames of each view, and a job keeps frames and flow."""
    return round(more + 300 + min(0.3 * frames(wildcards), 400) + 60 * megapixels(wildcards))


def training_mb(wildcards):
    return 1000 + round(0.8 * len(STUDY.clips))
