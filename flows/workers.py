"""What a scheduler says of its workers, and what that means for a run."""

from dataclasses import dataclass
from typing import Any

_MOST_NAMED = 3


@dataclass(frozen=True)
class Worker:
    address: str
    threads: int
    memory_limit: int  # In bytes, and 0 for none.
    memory: int
    is_paused: bool  # Dask gives it no new work while it is near its limit.
    is_computing: bool

    @classmethod
    def of(cls, address: str, identity: dict[str, Any]) -> "Worker":
        metrics = identity["metrics"]
        return cls(
            address,
            identity["nthreads"],
            identity["memory_limit"] or 0,
            metrics.get("memory", 0),
            identity["status"] == "paused",
            metrics.get("task_counts", {}).get("executing", 0) > 0,
        )

    def has_room_for(self, memory: int) -> bool:
        return not self.memory_limit or memory <= self.memory_limit


def why_idle(workers: list[Worker]) -> tuple[str, str]:
    """Why none of these workers computes, though units are waiting; and the remedy."""
    if not workers:
        return "has had no workers", "Start some with `dask worker`"
    paused = [worker for worker in workers if worker.is_paused]
    if not paused:
        return "has started no unit", "Look at its scheduler's log"
    named = ", ".join(
        f"{worker.address} holds {gigabytes(worker.memory)} of {gigabytes(worker.memory_limit)}"
        for worker in paused[:_MOST_NAMED]
    )
    return (
        f"has had {len(paused)} of {len(workers)} workers paused for lack of memory ({named}), and none computing,",
        "Restart them with a larger --memory-limit",
    )


def gigabytes(size: int) -> str:
    return f"{size / 1e9:.2f} GB"
