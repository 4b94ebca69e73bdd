"""Runs and times a case's work on Directrix."""

import itertools
import statistics
from collections.abc import Callable
from typing import Any

import directrix
import torch
from directrix import ml
from work import Work


def describe(value: Any) -> Any:
    """A field's value with descs in place of PyTorch's tensors."""
    if isinstance(value, torch.Tensor):
        return ml.Tensor(str(value.dtype).removeprefix("torch."), value.shape, value.stride())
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
        self.moved = work.moved or sum(array.nbytes for array in self.arrays.values())

    def compile(self) -> Callable[[dict[str, Any]], object]:
        if self.work.compile:
            return self.work.compile()
        fields = {name: describe(value) for name, value in self.work.fields.items()}
        desc = ml.Desc(self.work.operator, **fields)
        function: Callable[[dict[str, Any]], object]
        function = ml.Function(desc, deterministic=self.work.deterministic)
        return function

    def seconds(self, warm_up: int, runs: int) -> float:
        """The median time of a run, by the GPU's clock. The outputs are spoilt first."""
        function = self.compile()
        with directrix.CommandList() as commands:
            for name in self.outputs:
                commands.fill(self.arrays[name], 0xFFFFFFFF)
            stamps = [commands.timestamp()]
            for _ in range(warm_up + runs):
                function(self.arrays)
                stamps.append(commands.timestamp())
        spans = itertools.pairwise(stamps[warm_up:])
        return float(statistics.median(commands.elapsed(*span) for span in spans))

    def result(self, name: str) -> torch.Tensor:
        like = self.tensors[name]
        found = torch.from_numpy(self.arrays[name].numpy()).to(like.device)
        return found.view(like.dtype).as_strided(like.shape, like.stride())

    def is_right(self) -> bool:
        return self.work.is_right(*map(self.result, self.outputs))
