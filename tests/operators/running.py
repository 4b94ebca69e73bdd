"""Runs one case on the device, and compares its outputs with the oracle's."""

import os
from unittest import mock

import directrix
import numpy as np
from directrix import ml
from harness import REGISTRY, Given, Near, Out, Tolerance
from memory import Placed, strides_for

# Microsoft's pages print about this many digits.
PRINTED = Tolerance(relative=1e-3, absolute=1e-4)


class Fields:
    """A case's fields as its oracle sees them."""

    def __init__(self, op, case):
        self.name, self.dtypes = op.name, {}
        vars(self).update(case.fields)
        for field in op.inputs:
            ports = dict(_ports(field, case.fields.get(field.name), _given))
            self.dtypes |= {name: given.dtype for name, given in ports.items()}
            values = [given.values for given in ports.values()]
            setattr(self, field.name, values if field.count_field else next(iter(values), None))

    def __getattr__(self, name):
        if not name[0].isupper():
            raise AttributeError(name)


def _given(value):
    given = value if isinstance(value, Given) else Given(value)
    values = np.asarray(given.values)
    return Given(values, given.dtype or values.dtype.name, given.strides, given.owned)


def _near(value):
    near = value if isinstance(value, Near) else Near(value, None)
    return Near(np.asanyarray(near.values), near.magnitude)


def _ports(field, value, convert):
    """Each tensor of a field, by the name that binds it."""
    if value is not None and field.count_field:
        yield from ((f"{field.name}[{i}]", convert(one)) for i, one in enumerate(value))
    elif value is not None:
        yield field.name, convert(value)


def _by_field(fields, tensors):
    """The reverse of _ports()."""
    grouped = {}
    for field in fields:
        own = [tensor for name, tensor in tensors.items() if name.split("[")[0] == field.name]
        if own:
            grouped[field.name] = own if field.count_field else own[0]
    return grouped


def _results(op, case, results):
    wanted = [f for f in op.outputs if not f.optional or f.name in case.fields]
    if not isinstance(results, dict):
        results = {wanted[0].name: results}
    return {name: near for f in wanted for name, near in _ports(f, results[f.name], _near)}


def _wrong_floats(found, exact, magnitude, tolerance):
    rounded = exact.astype(found.dtype)
    right = (found == rounded) | (np.isnan(found) & np.isnan(rounded))
    if not (tolerance.relative or tolerance.absolute):
        return ~right
    kind = np.finfo(found.dtype)
    allowed = tolerance.relative * (np.abs(exact) if magnitude is None else magnitude)
    allowed = allowed + tolerance.absolute + np.abs(exact) * (float(kind.eps) / 2)
    # A device may flush float32's subnormals, and float16's are evenly spaced.
    allowed += float(kind.smallest_subnormal if kind.bits == 16 else kind.smallest_normal)
    wide = found.astype(np.float64)
    near = np.abs(wide - exact) <= allowed
    overflows = np.isinf(wide) & (np.sign(wide) * exact + allowed > float(kind.max))
    return ~(right | (np.isfinite(exact) & (near | overflows)))


def compare(name, found, near, tolerance):
    """Fails, with the first few places, where `found` is not within the tolerance."""
    wanted = np.ma.getdata(near.values)
    assert found.shape == wanted.shape, f"{name} has shape {found.shape}, not {wanted.shape}"
    with np.errstate(all="ignore"):
        if found.dtype.kind != "f":
            wrong = found != wanted
            if tolerance.integer:
                wrong = np.abs(found.astype(object) - wanted.astype(object)) > tolerance.integer
        elif tolerance.bits:
            bits = f"u{found.dtype.itemsize}"
            wrong = found.view(bits) != wanted.astype(found.dtype).view(bits)
        else:
            wrong = _wrong_floats(found, wanted.astype(np.float64), near.magnitude, tolerance)
    places = np.argwhere(wrong & ~np.ma.getmaskarray(near.values))
    shown = [f"{at}: {found[tuple(at)]!r}, not {wanted[tuple(at)]!r}" for at in places[:6].tolist()]
    assert not shown, f"{name}: {len(places)} of {found.size} are wrong\n" + "\n".join(shown)


def _expect(op, case):
    function, tolerance = REGISTRY.oracles[op.name]
    with np.errstate(all="ignore"):
        results = _results(op, case, function(Fields(op, case)))
    if case.expected is None:
        return results, case.tolerance or tolerance
    for name, printed in _results(op, case, case.expected).items():
        values = np.ma.getdata(results[name].values)
        mask = np.ma.getmaskarray(results[name].values)
        page = Near(np.ma.array(printed.values.reshape(values.shape), mask=mask), None)
        compare(f"the oracle's {name}", values, page, case.tolerance or PRINTED)
    return results, tolerance


class Run:
    """A case laid out in memory."""

    def __init__(self, op, case, rng, shuffle, span):
        self.op, self.case, self.rng = op, case, rng
        self.shuffler = rng if shuffle else None
        self.expected, self.tolerance = _expect(op, case)
        self.inputs = {
            name: self._place_input(given)
            for field in op.inputs
            for name, given in _ports(field, case.fields.get(field.name), _given)
        }
        self.outputs = self._place_outputs()
        if span:
            every = [*self.inputs.values(), *self.outputs.values()]
            any(every[i].spread(span) for i in rng.permutation(len(every)))
        self.desc = self._desc({name: placed.tensor for name, placed in self.outputs.items()})

    def _desc(self, outputs):
        inputs = {name: placed.tensor for name, placed in self.inputs.items()}
        tensors = _by_field(self.op.inputs, inputs) | _by_field(self.op.outputs, outputs)
        return ml.Desc(self.op.name, **self.case.fields | tensors)

    def _sometimes(self, probability):
        return bool(self.shuffler and self.rng.random() < probability)

    def _place_input(self, given):
        shape, steps = given.values.shape, given.values.strides
        repeated = [axis for axis, size in enumerate(shape) if size > 1 and not steps[axis]]
        strides = given.strides or strides_for(shape, self.shuffler, repeated)
        owned = given.owned or (not self.case.in_place and self._sometimes(0.1))
        # Padding of all ones is NaN, which spoils a result that reads it.
        placed = Placed(given.dtype, shape, tuple(strides), self.rng, fill=255, owned=owned)
        placed.put(given.values)
        return placed

    def _place_outputs(self):
        asked = dict.fromkeys(self.expected, Out())
        for field in self.op.outputs:
            asked.update(_ports(field, self.case.fields.get(field.name), lambda out: out))
        shapes = {name: near.values.shape for name, near in self.expected.items()}
        partly = {name: ml.Tensor(out.dtype, shapes[name]) for name, out in asked.items()}
        desc = self._desc(partly)
        outputs = {}
        for name, out in asked.items():
            inferred, shape = desc.infer(name), shapes[name]
            assert inferred.shape == shape, f"{name} is inferred as {inferred.shape}, not {shape}"
            assert inferred.dtype == (out.dtype or inferred.dtype)
            strides = tuple(out.strides or strides_for(shape, self.shuffler))
            shared = self._in_place(name, inferred, first=not outputs and not out.strides)
            outputs[name] = shared or Placed(inferred.dtype, shape, strides, self.rng)
        return outputs

    def _in_place(self, name, tensor, first):
        if self.case.in_place is not None:
            return self.inputs.get(self.case.in_place.get(name))
        if not (first and self.op.in_place and self._sometimes(0.25)):
            return None
        for placed in self.inputs.values():
            own = placed.tensor
            fits = (own.dtype, own.shape) == (tensor.dtype, tensor.shape)
            if fits and not own.owned and 0 not in own.steps:
                return placed
        return None

    def compile(self):
        owned = {name: p.upload() for name, p in self.inputs.items() if p.tensor.owned}
        with mock.patch.dict(os.environ, {"DRX_TUNE": self.case.tune} if self.case.tune else {}):
            function = ml.Function(
                self.desc,
                owned,
                deterministic=self.case.deterministic,
                execution_flags=self.case.flags,
            )
            # Lavapipe reads the environment as it compiles the initialiser, on a thread of its own.
            directrix.default_device().wait()
        return function

    def check(self, function):
        ports = {name: p for name, p in (self.inputs | self.outputs).items() if not p.tensor.owned}
        ranges = {placed: placed.upload() for placed in set(ports.values())}
        function({name: ranges[placed] for name, placed in ports.items()})
        for name, placed in self.outputs.items():
            compare(name, placed.result(name), self.expected[name], self.tolerance)
        for name, placed in self.inputs.items():
            if placed not in self.outputs.values():
                placed.check_unchanged(name)


def check(name, case, rng=None, shuffle=False, span=None):
    """Runs a case twice, so that the second meets a used temporary buffer.

    With `span`, one of its tensors is spread over that many elements.
    """
    shuffle = shuffle if case.shuffle is None else case.shuffle
    run = Run(ml.operator(name), case, rng or np.random.default_rng(0), shuffle, span)
    print(run.desc)
    function = run.compile()
    print(function.plan)
    # Lower limits and wide spans lead to other paths, whose results must be right all the same.
    assert case.plan in function.plan or span or os.environ.get("DRX_PROFILE")
    run.check(function)
    run.check(function)
