import csv
import datetime
import io
import subprocess
import sys
import unicodedata

import openpyxl
import pytest

from wildact.core.clip import Clip, Source
from wildact.core.errors import WildactError
from wildact.dataset import sheet
from wildact.dataset.boxes import read_true_boxes
from wildact.dataset.reading import check_trainable, read_dataset

ROWS = [
    ["clip", "video", "label", "split", "start", "end", "focal_px", "notes"],
    ["007", "in/a b.mp4", "NA", "train", "1.5", "90.25", "1200.5", 'said "go"; then, left'],
    ["1e3", "in/Müller.mp4", "None", "train", "", "", "", ""],
    ["8", "in/c.mp4", "NA", "test", "", "2", "", "two\nlines"],
]


def clean(folder):
    def source(name, **times):
        return Source(str(folder.resolve() / "in" / name), **times)

    return [
        Clip("007", source("a b.mp4", start=1.5, end=90.25), "in/a b.mp4", "NA", "train", 1200.5),
        Clip("1e3", source("Müller.mp4"), "in/Müller.mp4", "None", "train"),
        Clip("8", source("c.mp4", end=2), "in/c.mp4", "NA", "test"),
    ]


def text_of(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def read(tmp_path, content, name="clips.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_dataset(tmp_path / name, **options)


SEMICOLONS = text_of(delimiter=";")
SPELLINGS = {
    "clean": text_of(),
    "semicolons": SEMICOLONS,
    "tabs": text_of(delimiter="\t"),
    "all quoted": text_of(quoting=csv.QUOTE_ALL),
    "byte-order mark": text_of().encode("utf-8-sig"),
    "Excel's Unicode text": text_of(delimiter="\t").encode("utf-16"),
    "Windows' own encoding": text_of().encode("cp1252"),
    "CRLF": text_of(lineterminator="\r\n"),
    "CR": text_of().replace("\n", "\r"),
    "titles": 'sep=;\nVideo\n"Spring" study, video list;;\n\n' + SEMICOLONS,
    "empty rows and columns": text_of([["", *row, ""] for full in ROWS for row in (full, [" "])]),
    "header again": text_of([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "case": text_of().replace("clip,video", "CLIP,Video").replace("train", "Train"),
    "focal px": text_of().replace("focal_px", "Focal px"),
    "spaces": text_of([[f" {cell}\xa0" for cell in row] for row in ROWS]),
    "decimal commas": SEMICOLONS.replace(".5", ",5").replace(".25", ",25"),
    "thousands": SEMICOLONS.replace("1200.5", "1.200,5"),
    "clock times": text_of().replace("1.5", "0:01.5").replace("90.25", "00:01:30.250"),
    "R's blanks": text_of().replace("train,,,,", "train,NA,NA,NA,"),
    "Windows paths": text_of().replace("in/", ".\\in\\"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_one_sheet(tmp_path, spelling):
    dataset = read(tmp_path, SPELLINGS[spelling])
    assert (dataset.clips, dataset.notes) == (clean(tmp_path), [])


@pytest.mark.parametrize(
    "end", [90.25, datetime.time(0, 1, 30, 250000), datetime.timedelta(seconds=90.25)]
)
def test_a_workbook(tmp_path, end):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    rows = [["Title"], [], *map(list, ROWS)]
    rows[3][4:7], rows[5][0] = [1.5, end, 1200.5], 8
    clips = book.create_sheet("clips")
    for row in rows:
        clips.append(row)
    book.save(tmp_path / "clips.xlsx")
    dataset = read_dataset(tmp_path / "clips.xlsx")
    assert dataset.clips == clean(tmp_path)
    assert dataset.clips[0].origin == "clips.xlsx, row 4"


def test_merged_cells_and_failed_formulas(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], ["video", "label", "start"], ["1.mp4", "run"], ["2.mp4"]):
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(path := tmp_path / "clips.xlsx")
    assert [clip.label for clip in read_dataset(path).clips] == ["run", "run"]
    book.active["C4"] = "#REF!"
    book.save(path)
    with pytest.raises(WildactError, match="row 4: `start` is '#REF!'"):
        read_dataset(path)


@pytest.mark.parametrize("label", ["é", "走る", "бег", "Ärger ñ 走 бег ☃", "🏃", "a°±§¶"])
@pytest.mark.parametrize("rows", [1, 300])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, label, rows):
    text = "video,label\n" + "".join(f"{n}.mp4,a\n" for n in range(rows)) + f"z.mp4,{label}\n"
    assert read(tmp_path, text).clips[-1].label == label


def test_accents_as_macos_stores_them(tmp_path):
    (tmp_path / unicodedata.normalize("NFD", "é.mp4")).write_text("found")
    [clip] = read(tmp_path, "video\né.mp4").clips
    assert (tmp_path / clip.source.video).read_text() == "found"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clip,video\na,1.mp4\n\na,2.mp4", "row 4: the id 'a' is repeated from clips.csv, row 2"),
        ("clip,video\na,1.mp4\nA,2.mp4", "row 3: the id 'A' is repeated .* its case"),
        ("video,label\n1.mp4,Run\n2.mp4,run", "row 3: the label 'run' differs only in case"),
        ("video,label\n1.mp4,sit up\n2.mp4,sit  up", "row 3: .* only in case or spacing"),
        ("video,label,group\n1.mp4,a,Ada\n2.mp4,b,ada", "row 3: the group 'ada' differs only"),
        ("video,label,group\n1.mp4,a,rat 07\n2.mp4,b,rat7", "row 3: the group 'rat7' differs"),
        ("video,label,group\n1.mp4,a,Ada\n2.mp4,b,", "row 3: `group` is empty"),
        ("video,label\n1.mp4,a\n1.mp4,b", "very same footage is '.' here and '.' in"),
        ("video,start_frame,end_frame\n1.mp4,1,5", "each start as a frame number"),
        ("video,begin,onset\n1.mp4,1,2", "two columns are `start` .begin, onset"),
        ("video,split\n1.mp4,val", "row 2: unknown `split` 'val': use train, test"),
        ("video,layout\n1.mp4,anaglyph", "row 2: unknown `layout` 'anaglyph'"),
        ("video,right,layout\n1.mp4,2.mp4,top-bottom", "row 2: has both"),
        ("video,label\n,run", "row 2: `video` is empty"),
        ("video,start\n1.mp4,soon", "row 2: `start` is 'soon'"),
        ("video,start\n1.mp4,-1", "row 2: `start` is '-1'"),
        ("video,start,end\n1.mp4,5,0:05", "row 2: `end` .* is not after"),
        ("video,fps\n1.mp4,0", "row 2: `fps` is '0'"),
        ("video,fps\n1.mp4,30/0", "row 2: `fps` .* not a number"),
        ("video;focal_px\n1.mp4;4,2", "row 2: `focal_px` is '4,2', and must be from 20"),
        ("video;start;end\n1.mp4;1,200;1,210.5", "row 2: `start` is '1,200', but other cells"),
        ("video,start\n1.mp4,1,5", "row 2: has 3 cells under a header of 2"),
        ('video,notes\n1.mp4,"open\n2.mp4,x', "row 2: .* quotation marks"),
        ("video,Video\n1.mp4,2.mp4", "row 1: two columns are `video`"),
        ("video\nhttp://127.0.0.1/a.mp4", "row 2: .* is an address"),
        ("file,label\n1.mp4,run", "no column named `video`"),
        ("video,label\n", "lists no clips"),
        ("", "is empty"),
        ("\0\1\2" * 9, "not a sheet"),
        ("PK\3\4 and no more", "cannot be read as a workbook"),
    ],
)
def test_messages_give_the_row_and_the_cause(tmp_path, text, message):
    with pytest.raises(WildactError, match=message):
        read(tmp_path, text)


def test_a_space_after_one_label_is_forgiven_and_mentioned(tmp_path):
    dataset = read(tmp_path, "video,label\n1.mp4,run\n2.mp4,run ")
    assert [clip.label for clip in dataset.clips] == ["run", "run"]
    assert "row 3" in dataset.notes[0]


def test_a_number_that_can_be_read_two_ways(tmp_path):
    [clip] = read(tmp_path, "video;start;focal_px\n1.mp4;1,500;1,500").clips
    assert (clip.source.start, clip.focal_px) == (1.5, 1500)


def test_likely_oversights_are_mentioned(tmp_path):
    (tmp_path / "1_right.avi").touch()
    dataset = read(tmp_path, "video,Animal ID\n1_left.avi,5")
    assert dataset.clips[0].source.right is None
    assert "meant as `group`" in dataset.notes[0] and "1_right.avi" in dataset.notes[1]


def test_too_many_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 2)
    with pytest.raises(WildactError, match="limit of 2 rows"):
        read(tmp_path, "video\n1.mp4\n2.mp4\n3.mp4")


def test_the_default_layout_is_for_rows_without_their_own(tmp_path):
    text = "video,right,layout,fps\n1.mp4,,,30000/1001\n2.mp4,r.mp4,\n3.mp4,,Top Bottom"
    sources = [clip.source for clip in read(tmp_path, text, layout="side-by-side").clips]
    assert [source.layout for source in sources] == ["side-by-side", None, "top-bottom"]
    assert sources[0].fps == 30000 / 1001


@pytest.mark.parametrize(
    ("rows", "splits", "notes"),
    [
        ("a,\nb,\n,", [None, None, None], 0),
        ("a,\nb,test\n,", ["train", "test", "test"], 1),
        ("a,train\nb,train\n,train", ["train", "train", "test"], 1),
    ],
)
def test_blank_splits_and_labels(tmp_path, rows, splits, notes):
    lines = [f"{n}.mp4,{row}" for n, row in enumerate(rows.split())]
    dataset = read(tmp_path, "\n".join(["video,label,split", *lines]))
    assert ([clip.split for clip in dataset.clips], len(dataset.notes)) == (splits, notes)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1.mp4,,", "no clip has a label"),
        ("1.mp4,a,test", "no training clip"),
        ("1.mp4,a,\n2.mp4,a,", "at least two classes"),
        ("1.mp4,a,train\n2.mp4,b,train\n3.mp4,c,test", "row 4: the class 'c' has no training clip"),
    ],
)
def test_what_cannot_be_trained_on(tmp_path, rows, message):
    clips = read(tmp_path, f"video,label,split\n{rows}").clips
    with pytest.raises(WildactError, match=message):
        check_trainable(clips)


def test_true_boxes(tmp_path):
    path = tmp_path / "boxes.csv"
    path.write_text("Boxes\nClip;Frame;X;Y;Width;Height\n007;4;1,5;2;3;4\n007;2;-1;0;9;9\nb;0;;;;")
    [(clip, (frames, boxes))] = read_true_boxes(path).items()
    assert (clip, frames.tolist()) == ("007", [2, 4])
    assert boxes.tolist() == [[-1, 0, 9, 9], [1.5, 2, 3, 4]]
    path.write_text("clip,frame,x,y,width,height\na,0,1,2,,4")
    with pytest.raises(WildactError, match="row 2: `width` is empty"):
        read_true_boxes(path)


def test_reading_a_data_set_imports_nothing_heavy():
    code = "import sys, wildact.dataset.reading; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"av", "cv2", "numpy", "pandas"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    "table",
    [
        "begin,stop\n30,90",
        "Start (s),Stop (s)\n30,90",
        "startTime,endTime\n0:30,1:30",
        "Begin Time - ss.msec,End Time - ss.msec\n30,90",
        "onset_ms,offset_ms\n30000,90000",
        "start [min],end [min]\n0.5,1.5",
        "From,To\n30,90",
        "In,Out\n30,90",
        "start time in seconds,duration\n30,60",
        "start,end,start_frame,duration,offset\n30,90,900,5,7",
    ],
)
def test_usual_names_for_times(tmp_path, table):
    header, row = table.split("\n")
    [clip] = read(tmp_path, f"video,{header}\na.mp4,{row}\nvideo,{header}").clips
    assert (clip.source.start, clip.source.end) == (30, 90)


def test_columns_that_only_sound_like_times_are_left_alone(tmp_path):
    [clip] = read(tmp_path, "video,duration,offset,from,start_date\na.mp4,5,2,Oslo,May").clips
    assert clip.source.start is clip.source.end is None


@pytest.mark.parametrize(
    ("minutes", "shown", "end"),
    [(72, "h:mm", 72), (72, "hh:mm", 72), (2, "h:mm:ss", 120), (25 * 60 + 30, "[h]:mm:ss", None)],
)
def test_a_time_is_read_as_it_was_typed_into_excel(tmp_path, minutes, shown, end):
    book = openpyxl.Workbook()
    book.active.append(["video", "end"])
    book.active.append(["a.mp4", minutes / 1440])
    book.active["B2"].number_format = shown
    book.save(path := tmp_path / "clips.xlsx")
    if end:
        assert read_dataset(path).clips[0].source.end == end
    else:
        with pytest.raises(WildactError, match="row 2: `end` is 25:30, which the spreadsheet"):
            read_dataset(path)
