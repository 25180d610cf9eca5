"""Each tool's files, written as that tool writes them, give the same bouts."""

import gzip
import json

import openpyxl
import pytest
from pympi import Eaf

import wildact
from wildact.annotations.reading import read_observations
from wildact.core.errors import WildactError

BOUTS = [(1.5, 4.0, "groom", "ada"), (3.0, 6.25, "rear", None), (5.0, 5.0, "jump", "ada")]
VIDEO = r"C:\Users\me\day1\cage.avi"


def events(bouts=BOUTS, offset=0):
    found = []
    for start, end, label, subject in bouts:
        kinds = [(start, "POINT")] if start == end else [(start, "START"), (end, "STOP")]
        found += [(time + offset, subject or "", label, kind) for time, kind in kinds]
    return sorted(found)


def project(rows=None, videos=(VIDEO,), lengths=(10,), **fields):
    kinds = {"groom": "State event", "rear": "State event with coding map", "jump": "Point event"}
    observation = {
        "type": "MEDIA",
        "file": {"1": list(videos), "2": []},
        "time offset": 0,
        "events": [[time, subject, label, "", ""] for time, subject, label, _ in rows or events()],
        "media_info": {"length": dict(zip(videos, lengths, strict=True))},
    }
    behaviours = {n: {"code": code, "type": kind} for n, (code, kind) in enumerate(kinds.items())}
    return json.dumps(
        {"behaviors_conf": behaviours, "observations": {"first": observation | fields}}
    )


def lines(*rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\r\n" for row in rows)


def old_tabular(rows, offset=0):
    above = [("Observation id", "first"), ("Player #1", VIDEO), ("Time offset (s)", offset), ()]
    header = ("Time", "Media file path", "Total length", "FPS", "Subject", "Behavior", "Status")
    body = [(time, VIDEO, 10, 25, subject, label, kind) for time, subject, label, kind in rows]
    return lines(*above, header, *body, separator="\t")


def new_tabular():
    header = ["Observation id", "Observation duration", "Source", "Time offset (s)"]
    header += ["Media duration (s)", "Subject", "Behavior", "Behavior type", "Time"]
    start = ("first", 5, f"player #1:{VIDEO}|player #2:b.avi", 100, "10.000|12.000")
    rows = ((*start, subject, label, kind, t) for t, subject, label, kind in events(offset=100))
    return lines(header, *rows)


def aggregated(media="Media file", bouts=BOUTS):
    header = ("Observation id", media, "Subject", "Behavior", "Behavior type", "Start (s)")
    rows = [
        (
            "first",
            VIDEO,
            who or "No focal subject",
            label,
            "POINT" if a == b else "STATE",
            a,
            b,
            "NA",
        )
        for a, b, label, who in bouts
    ]
    return lines((*header, "Stop (s)", "Duration (s)"), *rows)


def observer_rows(stops=True):
    kinds = {"START": "State start", "STOP": "State stop", "POINT": "Point"}
    seconds = {label: end - start for start, end, label, _ in BOUTS}
    header = ["Time_Relative_sf", "Duration_sf", "Observation", "Subject", "Behavior", "Event_Type"]
    rows = [
        [t, seconds[label], "cage", who, label, kinds[kind]] for t, who, label, kind in events()
    ]
    return [header, *(row for row in rows if stops or row[-1] != "State stop")]


def plain(separator=",", header=("video", "start", "end", "label", "subject")):
    rows = [(VIDEO, start, end, label, who or "") for start, end, label, who in BOUTS]
    return lines(header, *rows, separator=separator)


FILES = {
    "a.boris": project(),
    "offset.boris": project(events(offset=3600), **{"time offset": 3600}),
    "a.boris.gz": gzip.compress(project().encode()),
    "old.tsv": old_tabular(events()),
    "old_offset.tsv": old_tabular(events(offset=-2), -2),
    "new.csv": new_tabular(),
    "old_aggregated.csv": aggregated(),
    "new_aggregated.csv": aggregated("Media file name"),
    "plain.csv": plain(),
    "german.csv": plain(";").replace("1.5", "1,5").replace("6.25", "6,25").encode("utf-8-sig"),
    "aliases.csv": plain(header=("File", "Onset (s)", "Offset (s)", "Behaviour", "Subject")),
    "observer.txt": lines(["Header lines:", 2], *observer_rows(), separator=";").encode("utf-16"),
    "durations.csv": lines(*observer_rows(stops=False)),
}


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def bouts_of(path, **options):
    table = wildact.read_annotations(path, **options)
    assert list(table) == ["video", "subject", "rater", "start", "end", "label"]
    rows = table[["start", "end", "label", "subject"]].astype(object)
    return sorted(map(tuple, rows.where(rows.notna(), None).to_numpy().tolist()))


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_bouts(tmp_path, name):
    assert bouts_of(path := saved(tmp_path / name, FILES[name])) == BOUTS
    assert set(wildact.read_annotations(path)["video"]) in ({VIDEO}, {"cage"})


def test_each_worksheet_is_read(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.create_sheet(), book.create_sheet()):
        for row in observer_rows():
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert bouts_of(tmp_path / "a.xlsx") == sorted(2 * BOUTS, key=lambda bout: bout[0])


def test_elan_with_values_or_tiers_as_behaviours(tmp_path):
    document = Eaf()
    document.add_linked_file("file:///sound.wav")
    document.add_linked_file("file:///C:/my%20day/cage.avi", mimetype="video/*", time_origin=1000)
    document.add_tier("actions", part="ada", ann="kim")
    document.add_annotation("actions", 500, 3000, "groom")
    document.add_tier("rear")
    document.add_annotation("rear", 2000, 5250, "x")
    document.to_file(tmp_path / "a.eaf")
    assert bouts_of(tmp_path / "a.eaf") == BOUTS[:2]
    table = wildact.read_annotations(tmp_path / "a.eaf")
    assert (table["video"][0], table["rater"][0]) == ("/C:/my day/cage.avi", "kim")


@pytest.mark.parametrize(
    "text",
    [
        ",background,groom,rear\n0,1,0,0\n1,0,1,0\n2,0,1,1\n3,0,0,1\n4,-1,-1,-1\n",
        "groom;rear\n0;0\n1;0\n1;1\n0;1\n-1;-1\n",
        "time,groom,rear\n0,0,0\n0.5,1,0\n1,1,1\n1.5,0,1\n2,-1,-1\n",
    ],
)
def test_a_row_for_each_frame(tmp_path, text):
    path = saved(tmp_path / "cage_labels.csv", text)
    assert bouts_of(path, fps=2) == [(0.5, 1.5, "groom", None), (1, 2, "rear", None)]
    [observation] = read_observations([path], [])
    assert observation.name == "cage"
    assert observation.watched == [(0, 4 if observation.in_frames else 2)]


def test_frames_with_one_column_of_labels_need_a_rate(tmp_path):
    path = saved(tmp_path / "a.csv", "frame,label\n0,\n1,groom\n2,groom\n3,none\n")
    assert bouts_of(path, fps=1) == [(1, 3, "groom", None)]
    with pytest.raises(WildactError, match="fps"):
        bouts_of(path)


def test_an_observation_over_two_files_is_cut_at_the_seam(tmp_path):
    path = saved(tmp_path / "a.boris", project(videos=["a.mp4", "b.mp4"], lengths=[3.5, 9]))
    rows = wildact.read_annotations(path)[["video", "start", "end", "label"]].to_numpy().tolist()
    assert rows == [
        ["a.mp4", 1.5, 3.5, "groom"],
        ["a.mp4", 3, 3.5, "rear"],
        ["b.mp4", 0, 0.5, "groom"],
        ["b.mp4", 0, 2.75, "rear"],
        ["b.mp4", 1.5, 1.5, "jump"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.boris", project(events()[:-1]), "'first', event 2: 'rear' starts at 3 s, and is never"),
        ("a.tsv", old_tabular(events()[:-1]), "row 7: 'rear' starts at 3 s, and is never closed"),
        ("a.tsv", old_tabular(events()[1:]), "row 7: 'groom' stops at 4 s, but has not started"),
        ("a.csv", aggregated(bouts=[(1, "UNPAIRED", "rear", "")]), "row 2: 'rear' starts at 1 s"),
        ("a.csv", "clip,start,end,label\na,1,,rear\n", "row 2: 'rear' is never closed"),
        ("a.csv", "clip,start,end,label\na,2,1,rear\n", "row 2: 'rear' ends"),
        ("a.csv", "clip,start,end,label\n,1,2,rear\n", "row 2: it names no recording"),
        ("a.csv", "clip,start,end,label\na,0,1,rear\na,1,2,\n", "row 3: it has times but no"),
        ("a.csv", "frame,rear\n0,1\n1,0.7\n", "row 3: `rear` is '0.7'"),
        ("a.csv", "clip,video,sex\na,a.mp4,1\n", "holds no annotations"),
        ("a.boris", "{}", "not a BORIS project"),
        ("a.eaf", "<a>", "not an ELAN file"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_is_named_with_its_row(tmp_path, name, content, message):
    with pytest.raises(WildactError, match=message):
        bouts_of(saved(tmp_path / name, content), fps=1)


@pytest.mark.parametrize("row", ["b,,,", "b,NA,NA,NA", "b,0,60,"])
def test_a_row_without_a_label_mentions_a_recording(tmp_path, row):
    path = saved(tmp_path / "a.csv", f"clip,start,end,label\na,0,1,rear\n{row}\n")
    assert [(each.clip, len(each.bouts)) for each in read_observations([path], [])] == [
        ("a", 1),
        ("b", 0),
    ]


def test_a_folder_gives_all_its_annotations_and_names_the_rest(tmp_path):
    (tmp_path / "inner").mkdir()
    saved(tmp_path / "inner/a.boris", project())
    saved(tmp_path / "mice.csv", "animal,weight\nada,21\n")
    with pytest.warns(UserWarning, match="mice.csv"):
        assert bouts_of(tmp_path) == BOUTS


def test_a_linked_folder_is_read_once(tmp_path):
    for name in ("scoring", "elsewhere"):
        (tmp_path / name).mkdir()
    saved(tmp_path / "elsewhere/bouts.csv", plain())
    (tmp_path / "scoring/monday").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "scoring")
    assert bouts_of(tmp_path / "scoring") == bouts_of(tmp_path / "elsewhere/bouts.csv")
