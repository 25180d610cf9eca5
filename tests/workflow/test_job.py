import json
import threading

import pytest

from wildact.core.errors import ClipRejected, WildactError
from wildact.dataset.signature import signature
from wildact.storage.artifact import Artifact, read_artifact, read_header
from wildact.storage.features import DESCRIPTORS
from wildact.workflow.folder import JOBS
from wildact.workflow.job import carry_out, run_batch

TASK = {"outputs": ["a.parquet"], "key": "k", "inputs": {}, "params": {}, "files": {}}


def failing_midway(error):
    def chunks():
        yield DESCRIPTORS.empty_table()
        raise error

    return {
        "run": lambda order: order.output.write(DESCRIPTORS, chunks()),
        "REJECTED_AS": DESCRIPTORS,
    }


def test_a_bad_clip_is_recorded_and_raised_again_downstream(tmp_path):
    assert carry_out(failing_midway(ClipRejected("cut short")), tmp_path, TASK)
    assert read_header(tmp_path / "a.parquet").key == "k"
    with pytest.raises(ClipRejected, match="cut short"):
        read_artifact(tmp_path / "a.parquet")


@pytest.mark.parametrize("error", [MemoryError(), ValueError(), OSError(28, "No space left")])
def test_any_other_fault_fails_and_leaves_the_old_file(tmp_path, error):
    Artifact(tmp_path / "a.parquet", "old").write(DESCRIPTORS, [])
    with pytest.raises(type(error)):
        carry_out(failing_midway(error), tmp_path, TASK)
    assert [read_header(path).key for path in tmp_path.iterdir()] == ["old"]


def test_a_video_that_goes_away_during_a_job_is_not_blamed(tmp_path):
    (video := tmp_path / "a.mp4").write_bytes(b"sound")
    task = TASK | {"files": {str(video): signature(str(video))}}
    video.unlink()
    with pytest.raises(WildactError, match="cannot be reached"):
        carry_out(failing_midway(ClipRejected("is missing")), tmp_path, task)
    assert not (tmp_path / "a.parquet").exists()


@pytest.fixture
def batch(tmp_path, monkeypatch):
    """Runs tasks that each add their name to a diary, and fail while a file of that name exists."""
    monkeypatch.setattr("wildact.workflow.job._end_with_run", lambda *_: None)
    (tmp_path / "script.py").write_text(
        "def run(order):\n"
        "    assert not (order.results / order.params.name).exists()\n"
        "    with (order.results / 'diary').open('a') as diary:\n"
        "        diary.write(order.params.name)\n"
    )

    def run(names, latency=0, needs=None):
        shared = {"script": str(tmp_path / "script.py"), "stage": "s", "expected_ms": 1}
        shared |= {"needs": needs or {}, "log": "log"}
        tasks = [TASK | shared | {"outputs": [f"{n}.x"], "params": {"name": n}} for n in names]
        (tmp_path / JOBS).mkdir(parents=True, exist_ok=True)
        (tmp_path / JOBS / "one.json").write_text(json.dumps({"token": "1", "tasks": tasks}))
        run_batch(tmp_path, latency, "one")
        return (tmp_path / "diary").read_text()

    return run


def test_a_job_that_is_tried_again_goes_on_where_it_stopped(batch, tmp_path):
    (tmp_path / "b").touch()
    with pytest.raises(AssertionError):
        batch("abc")
    assert "AssertionError" in (tmp_path / "log").read_text()
    (tmp_path / "b").unlink()
    assert batch("abc") == "abc"


def test_a_node_waits_until_it_sees_the_current_input(batch, tmp_path):
    Artifact(tmp_path / "in.parquet", "old").write(DESCRIPTORS, [])
    with pytest.raises(WildactError, match="latency-wait"):
        batch("a", latency=0.1, needs={"in.parquet": "new"})
    threading.Timer(0.2, Artifact(tmp_path / "in.parquet", "new").write, (DESCRIPTORS, [])).start()
    assert batch("a", latency=30, needs={"in.parquet": "new"}) == "a"
