"""One run of the workflow: from the files that are wanted to the batches that make them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from wildact.core.errors import WildactError
from wildact.storage.artifact import stored_key
from wildact.workflow import folder
from wildact.workflow.batches import Batch, Batches
from wildact.workflow.plan import Plan, Task, upstream
from wildact.workflow.study import Study


class Run:
    """`results` is spelled as the rules spell it. Unless it `writes`, a run leaves no trace."""

    def __init__(
        self, study: Study, plan: Plan, results: Path, cores: int | None, writes: bool, fuse: bool
    ) -> None:
        self.plan, self.results, self._study = plan, results, study
        self._token = folder.claim(study.results) if writes else None
        self._batches = Batches(plan, results, cores, self._token, fuse)
        self._report: Task | None = None

    def start(self, files: Sequence[str]) -> list[str]:
        """Plan the batches, and return what the user should know."""
        goals = list(map(self.plan.task, files))
        tasks = upstream(goals)
        inspected = {
            t.wildcards.clip: t for t in tasks if t.outputs[0].endswith("/footage.parquet")
        }
        self._study.check_reachable(inspected)
        if self._token:
            new = {c: t.key for c, t in inspected.items() if not Path(t.outputs[0]).parent.exists()}
            folder.follow_moves(self.results, new, self._study.clips)
        if str(self.results / "report.html") in files:
            # A whole run also restores the files that nothing else is waiting for.
            self._report, goals = self.plan.task(str(self.results / "report.html")), tasks
        self._batches.add(goals)
        if not self._batches.of_task:
            return []
        if self._token:
            self._study.catalogue.save()
            folder.remove_partial_files(self.results)
            forced = filter(self.plan.is_forced, self._batches.of_task)
            folder.note_owed(self.results, [task.outputs[0] for task in forced])
        return self._study.notes(inspected)

    def finish(self) -> list[str]:
        """After a whole run, set aside what other data or settings left, and say so."""
        self._study.catalogue.save()
        if self._report is None or stored_key(self._report.outputs[0]) != self._report.key:
            return []
        names = [path.name for path in self.results.glob("experiments/*/")]
        current = set(filter(self._is_current, names))
        # Clips and recordings give different tables.
        places = ["annotations.parquet", *(f"experiments/{name}/*.parquet" for name in current)]
        tables = (path for place in places for path in self.results.glob(place))
        strays = [path for path in tables if not self.plan.makes(str(path)) and stored_key(path)]
        return list(folder.set_aside_outdated(self.results, current, strays))

    def receipts_for(self, file: str) -> list[Path]:
        task = self.plan.task(file)
        self._batches.add([task])
        waited_for = self._batches.of_task if task is self._report else [task]
        return self._receipts(self._batches.making(waited_for))

    def receipts_before(self, name: str) -> list[Path]:
        """None on a cluster node, which knows no batches."""
        batch = self._batches.by_name.get(name)
        return self._receipts(self._batches.before(batch) if batch else [])

    def orders_to_wait_for(self, name: str) -> list[Path]:
        return [self.results / folder.JOBS / f"{name}.json"] if self._token else []

    def request(self, name: str, resource: str, attempt: int) -> int:
        """A cluster node has its allocation already, but Snakemake still wants a number."""
        batch = self._batches.by_name.get(name)
        return getattr(batch, resource) * 2 ** (attempt - 1) if batch else 1

    def _receipts(self, batches: Iterable[Batch]) -> list[Path]:
        return [self.results / batch.receipt for batch in batches]

    def _is_current(self, experiment: str) -> bool:
        names = (folder.TOP_MODEL, "predictions.parquet", "bouts.parquet", "metrics.parquet")
        files = (str(self.results / "experiments" / experiment / name) for name in names)
        paths = filter(self.plan.makes, files)
        try:
            return all(stored_key(path) in (self.plan.task(path).key, None) for path in paths)
        except WildactError:
            return False
