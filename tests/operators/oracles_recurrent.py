"""RNN, GRU and LSTM: Microsoft's equations one sequence at a time, and PyTorch's own layers."""

from functools import partial

import numpy as np
import torch
from directrix.ml import Tensor
from harness import Case, Near, Out, Tolerance, cases, fixed, oracle, refusal
from matrix_support import activate, activation, spoil, wide

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
USUAL = {"RNN": ["TANH"], "GRU": ["SIGMOID", "TANH"], "LSTM": ["SIGMOID", "TANH", "TANH"]}


def rnn_step(functions, xw, r, rb, h):
    return functions[0](xw[0] + r[0] @ h + rb[0])


def gru_step(f, functions, xw, r, rb, h):
    update, reset = (functions[0](xw[i] + r[i] @ h + rb[i]) for i in range(2))
    recurred = reset * (r[2] @ h + rb[2]) if f.LinearBeforeReset else r[2] @ (reset * h) + rb[2]
    return (1 - update) * functions[1](xw[2] + recurred) + update * h


def lstm_step(f, functions, sums, peepholes, c):
    limit = (f.ClipThreshold or 0) if f.UseClipThreshold else np.inf
    i, o, forget = functions[0](np.clip(sums[:3] + peepholes * c, -limit, limit))
    forget = 1 - i if f.CoupleInputForget else forget
    c = forget * c + i * functions[1](np.clip(sums[3], -limit, limit))
    return o * functions[2](c), c


# States stay near 1 and the cases' weights are small, so errors do not grow from step to step.
@oracle(*GATES, tolerance=Tolerance(relative=1e-5))
def recurrent(f):
    x, gates = wide(f.InputTensor)[0], GATES[f.name]
    _, directions, _, units = f.RecurrenceTensor.shape
    state = (1, directions, x.shape[1], units)
    hidden = np.zeros(state) + wide(f.HiddenInitTensor)
    cell = np.zeros(state) + wide(f.CellMemInitTensor)
    every = np.zeros((len(x), *state[1:]))
    bias = np.zeros((1, 1, directions, 2 * gates * units)) + wide(f.BiasTensor)
    peepholes = np.zeros((1, 1, directions, 3 * units)) + wide(f.PeepholeTensor)
    for d, b in np.ndindex(state[1:3]):
        w, r = (
            wide(t[0, d]).reshape(gates, units, -1) for t in (f.WeightTensor, f.RecurrenceTensor)
        )
        wb, rb = bias[0, 0, d].reshape(2, gates, units)
        functions = [partial(activate, a) for a in f.ActivationDescs[d * len(USUAL[f.name]) :]]
        length = len(x) if f.SequenceLengthsTensor is None else f.SequenceLengthsTensor[0, 0, 0, b]
        h, c = hidden[0, d, b], cell[0, d, b]
        for t in range(min(length, len(x)))[:: -1 if d or f.Direction == "backward" else 1]:
            xw = w @ x[t, b] + wb
            if f.name == "RNN":
                h = rnn_step(functions, xw, r, rb, h)
            elif f.name == "GRU":
                h = gru_step(f, functions, xw, r, rb, h)
            else:
                p = peepholes[0, 0, d].reshape(3, units)
                h, c = lstm_step(f, functions, xw + r @ h + rb, p, c)
            every[t, d, b] = h
        hidden[0, d, b], cell[0, d, b] = h, c
    results = {"Sequence": every, "Single": hidden, "CellSingle": cell}
    return {f"Output{name}Tensor": Near(y, 1 + abs(y)) for name, y in results.items()}


@cases(*GATES, quick=1, full=24)
def random(draw):
    dtype, gates, direction = draw.dtype(), GATES[draw.name], draw.enum("Direction")
    directions, times = 1 + (direction == "bidirectional"), draw.integer(1, 6)
    batch, inputs, units = (draw.choice([1, 3, 8, 21, 40]) for _ in range(3))

    def small(*shape):
        return draw.values(dtype, shape, -(shape[-1] ** -0.5), shape[-1] ** -0.5)

    optional = {
        "BiasTensor": draw.values(dtype, (1, 1, directions, 2 * gates * units)),
        "HiddenInitTensor": draw.values(dtype, (1, directions, batch, units)),
        "CellMemInitTensor": draw.values(dtype, (1, directions, batch, units)),
        "SequenceLengthsTensor": draw.values("uint32", (1, 1, 1, batch), 0, times + 1),
        "PeepholeTensor": draw.values(dtype, (1, 1, directions, 3 * units), -0.5, 0.5),
        "OutputSequenceTensor": Out(),
        "OutputSingleTensor": Out(),
        "OutputCellSingleTensor": Out(),
        "LinearBeforeReset": draw.number % 3 == 1,
        "ClipThreshold": 0.75,
        "UseClipThreshold": draw.chance(),
        "CoupleInputForget": draw.chance(),
    }
    fields = {name: v for name, v in optional.items() if draw.has(name) and draw.chance(0.7)}
    fields[draw.choice(["OutputSequenceTensor", "OutputSingleTensor"])] = Out()
    names = [draw.choice(["SIGMOID", "TANH", "SOFTSIGN"]) for _ in USUAL[draw.name] * directions]
    x = draw.values(dtype, (1, times, batch, inputs))
    return Case(
        InputTensor=spoil(draw, x) if draw.chance(0.3) else x,
        WeightTensor=small(1, directions, gates * units, inputs),
        RecurrenceTensor=small(1, directions, gates * units, units),
        ActivationDescs=[activation(f"ACTIVATION_{name}") for name in names],
        Direction=direction,
        **fields,
    )


def as_in_pytorch(draw):
    """PyTorch's layer gives the expected values, and so checks the oracle's order of gates."""
    torch.manual_seed(draw.integer(0, 1000))
    layer, x = getattr(torch.nn, draw.name)(4, 8, bidirectional=True), torch.randn(5, 2, 4)
    order = {"RNN": [0], "GRU": [1, 0, 2], "LSTM": [0, 3, 1, 2]}[draw.name]

    def both(name):
        parts = [getattr(layer, f"{name}_l0{end}").detach() for end in ("", "_reverse")]
        return torch.stack([p.unflatten(0, (-1, 8))[order].flatten(0, 1) for p in parts]).numpy()

    every = layer(x)[0].detach().unflatten(2, (2, 8)).transpose(1, 2).numpy()
    return Case(
        InputTensor=x.numpy()[None],
        WeightTensor=both("weight_ih")[None],
        RecurrenceTensor=both("weight_hh")[None],
        BiasTensor=np.concatenate([both("bias_ih"), both("bias_hh")], 1)[None, None],
        OutputSequenceTensor=Out(),
        ActivationDescs=[activation(f"ACTIVATION_{name}") for name in USUAL[draw.name] * 2],
        Direction="bidirectional",
        LinearBeforeReset=True if draw.name == "GRU" else None,
        expected=every,
    )


for name in GATES:
    fixed(name, "pytorch", as_in_pytorch, quick=name != "RNN")


def floats(*shape):
    return Tensor("float32", shape)


refuse = partial(
    refusal,
    "LSTM",
    InputTensor=floats(1, 5, 2, 3),
    WeightTensor=floats(1, 1, 8, 3),
    RecurrenceTensor=floats(1, 1, 8, 2),
    OutputSingleTensor=floats(1, 1, 2, 2),
    ActivationDescs=[activation("ACTIVATION_TANH")] * 3,
)
refuse("ActivationDescCount is 3; it must be 6", Direction="bidirectional")
refuse("WeightTensor: Sizes[3] is 4; it must be 3", WeightTensor=floats(1, 1, 8, 4))
refuse("RecurrenceTensor: Sizes[2] is 6; it must be 8", RecurrenceTensor=floats(1, 1, 6, 2))
refuse("BiasTensor: Sizes[3] is 8; it must be 16", BiasTensor=floats(1, 1, 1, 8))
refuse("ClipThreshold is -1; it must be at least 0", ClipThreshold=-1.0, UseClipThreshold=True)
refuse("every output is NULL", OutputSingleTensor=None)
