"""Runs and times a case's work on Directrix."""

import itertools
import statistics
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import directrix
import torch
from directrix import ml
from work import Work, type_name


def describe(value: Any, owned: bool = False) -> Any:
    """A field's value with descs in place of PyTorch's tensors."""
    if isinstance(value, torch.Tensor):
        return ml.Tensor(type_name(value.dtype), value.shape, value.stride(), owned=owned)
    return [describe(each) for each in value] if isinstance(value, list) else value


def storage(tensor: torch.Tensor) -> torch.Tensor:
    """The bytes from a tensor's first element to its last."""
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    span = 1 + sum((size - 1) * stride for size, stride in steps)
    return tensor.as_strided((span,), (1,)).view(torch.uint8)


class Ours:
    """A case's tensors, copied to our device."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.tensors: dict[str, torch.Tensor] = {}
        for name, value in work.fields.items():
            if isinstance(value, torch.Tensor):
                self.tensors[name] = value
            elif isinstance(value, list) and value and isinstance(value[0], torch.Tensor):
                self.tensors |= {f"{name}[{index}]": each for index, each in enumerate(value)}
        written = work.outputs or [field.name for field in ml.operator(work.operator).outputs]
        self.outputs = [name for name in self.tensors if name.split("[")[0] in written]
        self.arrays = {
            name: directrix.empty(storage(tensor).nbytes, "uint8")
            if name in self.outputs
            else directrix.array(storage(tensor).cpu().numpy())
            for name, tensor in self.tensors.items()
        }
        size = sum(array.nbytes for array in self.arrays.values())
        self.moved, self.held = work.moved or size, size * work.copies
        self.owned = {name: self.arrays.pop(name) for name in work.owned}
        self.compiled: dict[str, Future[list[ml.Function]]] = {}  # compile()'s result, by tuning

    def compile(self) -> list[ml.Function]:
        """A function for each copy of the weights."""
        work = self.work
        if work.compile:
            return [work.compile() for _ in range(work.copies)]
        fields = {name: describe(value, name in work.owned) for name, value in work.fields.items()}
        desc = ml.Desc(work.operator, **fields)
        return [
            ml.Function(
                desc,
                self.owned,
                deterministic=work.deterministic,
                execution_flags=work.execution_flags,
            )
            for _ in range(work.copies)
        ]

    def spoil_outputs(self) -> None:
        with directrix.CommandList() as commands:
            for name in self.outputs:
                commands.fill(self.arrays[name], 0xFFFFFFFF)

    def seconds(self, tuning: str, warm_up: int, runs: int) -> float:
        """The median time of a run, by the GPU's clock."""
        (function,) = self.compiled[tuning].result()
        self.spoil_outputs()
        with directrix.CommandList() as commands:
            stamps = [commands.timestamp()]
            for _ in range(warm_up + runs):
                function(self.arrays)
                stamps.append(commands.timestamp())
        spans = itertools.pairwise(stamps[warm_up:])
        return float(statistics.median(commands.elapsed(*span) for span in spans))

    def record(self, tuning: str, runs: int) -> Callable[[], float]:
        """Records runs, and returns what replays them and gives their time by the GPU's clock."""
        functions = itertools.cycle(self.compiled[tuning].result())
        with directrix.CommandList() as commands:
            start = commands.timestamp()
            for function in itertools.islice(functions, runs):
                function(self.arrays)
            end = commands.timestamp()
        self.spoil_outputs()

        def replay() -> float:
            commands.submit()
            return commands.elapsed(start, end)

        return replay

    def capture(self, tuning: str) -> Callable[[], object]:
        """Records one run, and returns what submits it again."""
        (function,) = self.compiled[tuning].result()
        with directrix.CommandList() as commands:
            function(self.arrays)
        self.spoil_outputs()
        return commands.submit

    def result(self, name: str) -> torch.Tensor:
        like = self.tensors[name]
        found = torch.from_numpy(self.arrays[name].numpy()).to(like.device)
        return found.view(like.dtype).as_strided(like.shape, like.stride())

    def is_right(self) -> bool:
        return self.work.is_right(*map(self.result, self.outputs))
