"""Running the parts of a search on an existing Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from knncli.compute.arrays import ComputeError
from knncli.compute.workers import JobMap, in_order
from knncli.version import __version__

PATIENCE_SECONDS = 10
SECONDS_BETWEEN_CHECKS = 1


class _Job(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, also to one that joins or restarts."""

    def __init__(self, job: object) -> None:
        self.job = job


def _run(name: str, function: Callable[[Any, Any], Any], part: object) -> Any:
    plugin: Any = get_worker().plugins[name]
    return function(plugin.job, part)


def _installed_version() -> str:
    return __version__


def _await_a_worker(client: Client) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError as error:
        raise ConnectionError("it has no workers") from error


class _Part:
    """A part of a search. Dask's own future would wait for ever once the last worker has left."""

    def __init__(self, client: Client, *task: object) -> None:
        self.client = client
        self.future = client.submit(_run, *task, pure=False)

    def result(self) -> Any:
        while not self.future.done():
            try:
                return self.future.result(timeout=SECONDS_BETWEEN_CHECKS)
            except TimeoutError:
                _await_a_worker(self.client)
        return self.future.result()

    def cancel(self) -> None:
        self.future.cancel()


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address
        try:
            self.client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ComputeError(
                f"cannot reach a Dask scheduler at {address}; check the address, "
                "and that `dask scheduler` is running there"
            ) from error
        self.searches = 0

    def close(self) -> None:
        self.client.close()

    def _check_scheduler(self) -> None:
        """The scheduler unpacks each task, so it needs knncli as the workers do."""
        version = self.client.run_on_scheduler(_installed_version)
        if version != __version__:
            raise ImportError(f"its scheduler has knncli {version}")

    @contextmanager
    def sharing(self, job: object) -> Iterator[JobMap]:
        self.searches += 1
        name = f"knncli-{self.client.id}-{self.searches}"

        def remote_map(function: Callable[[Any, Any], Any], parts: Iterable[Any]) -> Iterator[Any]:
            return in_order(
                lambda part: _Part(self.client, name, function, part),
                parts,
                ahead=4 * sum(self.client.nthreads().values()) or 1,
            )

        try:
            self._check_scheduler()
            _await_a_worker(self.client)
            self.client.register_plugin(_Job(job), name=name)
            try:
                yield remote_map
            finally:
                with suppress(OSError):  # a worker that has just died has nothing to forget
                    self.client.unregister_worker_plugin(name)
        except (OSError, CancelledError, KilledWorker, ImportError) as error:
            raise ComputeError(
                f"the Dask cluster at {self.address} failed ({error}); it needs a scheduler "
                "and running workers that have this version of knncli installed"
            ) from error
