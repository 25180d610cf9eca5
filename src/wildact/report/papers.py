"""Each paper's Table 1: as measured in this run, and as published."""

from collections.abc import Sequence

from wildact.evaluation.measures import chance_precision
from wildact.report.content import Cell, Group, Number, Part, Table, decimal, percent
from wildact.report.findings import Paper
from wildact.report.results import Result
from wildact.report.scores import labelled_classes

# Experiments, with the paper's names for them, in the order of its columns.
_HADFIELD = {
    "hof": "HOF",
    "motion3d_uncalibrated": "H̄-uncal",
    "motion3d": "H̄",
    "motion3d_unnormalised": "H",
    "motion3d_roll": "H̄r",
    "motion3d_pitch": "H̄p",
    "motion3d_pca": "H̄′",
}
_SHAPOVALOVA = {"hog3d_svm": "Global BoW-SVM", "hog3d_lsvm": "LSVM", "hog3d_sclsvm": "SCLSVM"}

# Hadfield, Lebeda and Bowden, ECCV 2014. The last column is the earlier work that it compares with.
_HOLLYWOOD_3D = {
    "NoAction": (12.5, 13.0, 18.0, 16.2, 17.2, 15.3, 21.2, 12.8),
    "Run": (18.0, 21.5, 44.3, 41.1, 40.8, 55.9, 63.1, 50.4),
    "Punch": (2.9, 10.9, 48.7, 45.6, 51.6, 52.1, 54.2, 38.0),
    "Kick": (3.6, 8.1, 18.2, 18.2, 19.9, 18.1, 19.9, 7.9),
    "Shoot": (16.3, 24.4, 27.1, 26.5, 30.2, 27.9, 31.0, 35.5),
    "Eat": (3.6, 5.5, 24.2, 24.1, 24.0, 23.1, 24.2, 7.0),
    "Drive": (35.1, 45.4, 62.3, 58.4, 62.0, 50.2, 60.8, 59.6),
    "UsePhone": (8.1, 7.8, 18.8, 18.2, 19.3, 18.2, 22.3, 23.9),
    "Kiss": (6.7, 7.0, 24.2, 24.1, 24.0, 26.3, 31.3, 16.4),
    "Hug": (2.6, 3.5, 21.8, 21.0, 22.2, 23.8, 32.4, 7.0),
    "StandUp": (8.8, 7.1, 49.1, 47.0, 51.8, 49.0, 50.0, 34.2),
    "SitDown": (4.3, 4.8, 16.3, 14.1, 17.9, 16.9, 18.1, 7.0),
    "Swim": (6.4, 14.0, 28.8, 27.1, 30.0, 43.2, 43.0, 29.5),
    "Dance": (2.8, 3.7, 45.3, 41.8, 44.2, 48.1, 44.9, 36.3),
    "Overall": (9.4, 12.6, 31.9, 30.2, 32.5, 33.4, 36.9, 26.1),
}
# Shapovalova, Vahdat, Cannons, Lan and Mori, ECCV 2012. The last column is again earlier work.
_UCF_SPORTS_ACCURACY = (65.4, 70.4, 75.3, 73.1)
_UCF_SPORTS_SIMILARITY = (None, 0.1928, 0.2322, None)


def papers_section(results: Sequence[Result], paper: Paper | None) -> Group:
    """A measured table for each paper that has experiments here; the published one for `paper`."""
    by_name = {result.name: result for result in results}
    parts: list[Part] = []
    if present := [by_name[name] for name in _HADFIELD if name in by_name]:
        parts.append(_measured_hadfield(present))
    if paper == "hadfield2014":
        parts.append(_published_hadfield())
    if present := [by_name[name] for name in _SHAPOVALOVA if name in by_name]:
        parts.append(_measured_shapovalova(present))
    if paper == "shapovalova2012":
        parts.append(_published_shapovalova())
    return Group("The papers' tables", parts)


def _measured_hadfield(results: Sequence[Result]) -> Table:
    rows: list[list[Cell]] = [
        [
            name or "Overall",
            *(percent(result.score("average_precision", name)) for result in results),
        ]
        for name in [*labelled_classes(results), None]
    ]
    header = ["Action", *(f"{_HADFIELD[result.name]}\n{result.name}" for result in results)]
    title = "Table 1 of Hadfield et al. (2014), measured on these clips"
    chance = chance_precision(results[0].outcomes.counts)
    note = f"Average precision in %, with 95% intervals. Chance is {chance:.0%}."
    return Table("table1_hadfield2014", title, header, rows, note, "totalled")


def _published_hadfield() -> Table:
    rows: list[list[Cell]] = [
        [action, *(Number(value, digits=1) for value in values)]
        for action, values in _HOLLYWOOD_3D.items()
    ]
    header = ["Action", *_HADFIELD.values(), "SAE-MD(av)\nearlier work"]
    title = "Table 1 of Hadfield et al. (2014), as published for Hollywood 3D"
    note = _not_measured("Hollywood 3D")
    return Table("table1_hadfield2014_published", title, header, rows, note, "totalled")


def _measured_shapovalova(results: Sequence[Result]) -> Table:
    rows: list[list[Cell]] = [
        ["Accuracy", *(percent(result.score("accuracy")) for result in results)],
        ["ROI similarity", *(decimal(result.score("roi_similarity"), 4) for result in results)],
    ]
    header = ["Method", *(f"{_SHAPOVALOVA[result.name]}\n{result.name}" for result in results)]
    title = "Table 1 of Shapovalova et al. (2012), measured on these clips"
    note = (
        "Mean accuracy of the classes in %, and the similarity of each clip's region to those "
        "chosen in training for its predicted class, with 95% intervals. Chance is "
        f"{1 / max(len(labelled_classes(results)), 1):.0%}."
    )
    return Table("table1_shapovalova2012", title, header, rows, note)


def _published_shapovalova() -> Table:
    similarity = [
        None if value is None else Number(value, digits=4) for value in _UCF_SPORTS_SIMILARITY
    ]
    rows: list[list[Cell]] = [
        ["Accuracy", *(Number(value, digits=1) for value in _UCF_SPORTS_ACCURACY)],
        ["ROI similarity", *similarity],
    ]
    header = ["Method", *_SHAPOVALOVA.values(), "Lan et al.\ntrained with boxes"]
    title = "Table 1 of Shapovalova et al. (2012), as published for the full UCF-Sports"
    note = _not_measured("all 150 clips of UCF-Sports, with Lan's split")
    return Table("table1_shapovalova2012_published", title, header, rows, note)


def _not_measured(data: str) -> str:
    return f"The paper's own figures. They compare with those above only if this run used {data}."
