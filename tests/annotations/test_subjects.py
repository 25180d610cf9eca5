from unicodedata import normalize

from wildact.annotations.observation import Bout, Observation
from wildact.annotations.subjects import assign_subjects
from wildact.core.clip import Clip, Source


def test_an_accented_name_matches_however_it_is_composed():
    scored = Observation("bouts.csv", [Bout(0, 1, "groom", normalize("NFD", "Zoë"))], ["a.mp4"])
    clip, notes = Clip("a", Source("a.mp4"), "a"), []
    [[found]] = assign_subjects({"a": [scored]}, [clip], lambda _: ["zoë"], notes).values()
    assert found.bouts[0].subject == "zoë" and not notes
