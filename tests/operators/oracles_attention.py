"""Attention, with all the scores of each batch in memory."""

from functools import partial

import numpy as np
from directrix.ml import Tensor
from harness import Case, Near, Out, Tolerance, cases, fixed, oracle, refusal
from matrix_support import wide

PLAIN, GROUPED = "MULTIHEAD_ATTENTION", "MULTIHEAD_ATTENTION1"
STACKS = (), ("Query", "Key"), ("Key", "Value"), ("Query", "Key", "Value")
MASKS = (
    "none",
    "boolean",
    "key_sequence_length",
    "key_sequence_end_start",
    "key_query_sequence_length_start_end",
)


def last(x, rank):
    return wide(x).reshape(x.shape[-rank:])


def new_tokens(f, heads):
    """Queries, keys and values with their bias, each [batch, head, token, element]."""
    found = {}
    for role, count in heads.items():
        if (x := getattr(f, f"{role}Tensor")) is not None:
            found[role] = last(x, 3).reshape(*x.shape[-3:-1], count, -1)
    for stack in STACKS[1:]:
        if (x := getattr(f, f"Stacked{''.join(stack)}Tensor")) is not None:
            found |= {role: wide(x)[:, :, :, i] for i, role in enumerate(stack)}
    bias = None if f.BiasTensor is None else wide(f.BiasTensor).ravel()
    for role in heads:
        if role not in found:
            batch, count, _, size = getattr(f, f"Past{role}Tensor").shape[-4:]
            found[role] = np.zeros((batch, 0, count, size))
        x = found[role]
        if bias is not None:
            own, bias = np.split(bias, [x.shape[2] * x.shape[3]])
            x = x + own.reshape(x.shape[2:])
        yield x.swapaxes(1, 2)


def joined(past, new, lengths):
    """Each batch's past tokens, its new ones, then zeros."""
    past = new[:, :, :0] if past is None else last(past, 4)
    whole = np.zeros_like(np.concatenate([past, new], 2))
    for b, length in enumerate(lengths):
        whole[b, :, : length + new.shape[2]] = np.concatenate([past[b, :, :length], new[b]], 1)
    return whole


def masked(f, scores):
    if f.MaskType == "boolean":
        return scores + np.where(last(f.MaskTensor, 4) == 0, f.MaskFilterValue, 0)
    if f.MaskTensor is None:
        return scores
    batches, _, queries, keys = scores.shape
    mask, key = f.MaskTensor.ravel(), np.arange(keys)
    for b in range(batches):
        kept = key < mask[b]
        if f.MaskType == "key_sequence_end_start":
            kept &= key >= mask[batches + b]
        elif f.MaskType == "key_query_sequence_length_start_end":
            query_starts, key_starts = mask[batches:].reshape(2, -1)
            query = np.arange(queries)[:, None] + b * queries
            kept &= (key_starts[b] <= key + b * keys) & (key + b * keys < key_starts[b + 1])
            kept = kept & (query_starts[b] <= query) & (query < query_starts[b + 1])
        scores[b] = np.where(kept, scores[b], f.MaskFilterValue)
    return scores


def as_asked(y, out):
    return y.reshape(out.shape) if out and out.shape else y


# Relative to the weighted mean of the values' sizes: a score's rounding is that of its weight.
@oracle(PLAIN, GROUPED, tolerance=Tolerance(relative=2e-5))
def attention(f):
    heads, key_heads = f.HeadCount or f.QueryHeadCount, f.HeadCount or f.KeyValueHeadCount
    q, k, v = new_tokens(f, {"Query": heads, "Key": key_heads, "Value": key_heads})
    room = 0 if f.PastKeyTensor is None else f.PastKeyTensor.shape[-2]
    lengths = np.clip(np.zeros(len(q)) + wide(f.PastSequenceLengthsTensor, room).ravel(), 0, room)
    lengths = lengths.astype(int)
    keys, values = joined(f.PastKeyTensor, k, lengths), joined(f.PastValueTensor, v, lengths)
    k, v = (x.repeat(heads // key_heads, 1) for x in (keys, values))

    scores = q @ k.swapaxes(2, 3) * f.Scale
    if f.RelativePositionBiasTensor is not None:
        scores += last(f.RelativePositionBiasTensor, 4)
    scores = masked(f, scores)
    if f.PastSequenceLengthsTensor is not None:
        own_key = lengths[:, None, None, None] + np.arange(q.shape[2])[:, None]
        scores = np.where(np.arange(k.shape[2]) > own_key, -np.inf, scores)
    weights = np.exp(scores - scores.max(3, keepdims=True))
    weights /= weights.sum(3, keepdims=True)
    y = ((weights @ x).swapaxes(1, 2).reshape(len(q), q.shape[2], -1) for x in (v, abs(v)))
    return {
        "OutputTensor": Near(*(as_asked(each, f.OutputTensor) for each in y)),
        "OutputPresentKeyTensor": as_asked(keys, f.OutputPresentKeyTensor),
        "OutputPresentValueTensor": as_asked(values, f.OutputPresentValueTensor),
    }


def widened(draw, shape):
    """With leading ones, up to rank 5."""
    return (1,) * draw.choice([0, 0, 5 - len(shape)]) + tuple(shape)


def by_score(draw, scores):
    return [draw.choice([1, size, size]) for size in scores]


def mask_fields(draw, kind, scores):
    batches, _, queries, keys = scores
    ends = draw.rng.integers(-1, keys + 2, batches)
    if kind == "none":
        return {}
    if kind == "boolean":
        mask = draw.values("int32", by_score(draw, scores)[draw.choice([0, 0, 2, 3]) :], 0, 1)
    elif kind == "key_sequence_length":
        mask = ends[None]
    elif kind == "key_sequence_end_start":
        mask = np.stack([ends, draw.rng.integers(-1, keys // 2 + 1, batches)])
    else:
        near = [np.arange(batches + 1) * size for size in (queries, keys)]
        mask = np.concatenate([ends, *(x + draw.rng.integers(-1, 2, x.size) for x in near)])
    # Adding -10000 to a whole row would round its scores away.
    value = draw.choice([-3.0, -np.inf] if kind == "boolean" else [-3.0, -10000.0, -np.inf])
    mask = mask.astype("int32", copy=False).reshape(widened(draw, mask.shape))
    return {"MaskTensor": mask, "MaskType": kind, "MaskFilterValue": value}


def token_fields(draw, dtype, stack, shapes):
    """`shapes` has each role's [batch, token, head, element]."""
    fields = {
        f"{role}Tensor": draw.values(dtype, widened(draw, (*shape[:2], shape[2] * shape[3])))
        for role, shape in shapes.items()
        if role not in stack and shape[1]
    }
    if stack:
        *outer, size = shapes[stack[0]]
        fields[f"Stacked{''.join(stack)}Tensor"] = draw.values(dtype, (*outer, len(stack), size))
    return fields


def random_fields(draw, dtype, sizes, queries=(1, 7, 32, 70), pasts=(0, 0, 5, 70)):
    """Any mix of layouts, masks, biases and past keys, with heads of one of `sizes`."""
    grouped, stack = draw.name == GROUPED, draw.choice(STACKS)
    causal, past = grouped and draw.number % 3 == 1, draw.choice(pasts)
    past = past or 66 * causal
    batches, key_heads = draw.integer(1, 3), draw.integer(1, 2)
    heads = key_heads * (draw.integer(1, 3) if grouped and "Query" not in stack else 1)
    queries, new = draw.choice(queries), draw.choice([1, 7, 32, 70])
    new = 0 if past and not stack and draw.chance(0.4) else new
    new = queries if causal or "Query" in stack else new
    size, value_size = (draw.choice(sizes) for _ in range(2))
    value_size = size if "Value" in stack else value_size
    shapes = {
        "Query": (batches, queries, heads, size),
        "Key": (batches, new, key_heads, size),
        "Value": (batches, new, key_heads, value_size),
    }
    scores = batches, heads, queries, past + new
    fields = token_fields(draw, dtype, stack, shapes)
    fields |= mask_fields(draw, MASKS[(draw.number + 2 * grouped) % len(MASKS)], scores)
    for role, own in {"Key": size, "Value": value_size}.items():
        if past:
            shape = widened(draw, (batches, key_heads, past, own))
            fields[f"Past{role}Tensor"] = draw.values(dtype, shape)
        if draw.chance():
            shape = widened(draw, (batches, key_heads, past + new, own))
            fields[f"OutputPresent{role}Tensor"] = Out(shape=shape)
    if draw.chance():
        count = sum(shape[2] * shape[3] for shape in shapes.values())
        fields["BiasTensor"] = draw.values(dtype, widened(draw, (count,)))
    if draw.chance():
        shape = widened(draw, by_score(draw, scores))
        fields["RelativePositionBiasTensor"] = draw.values(dtype, shape)
    if causal:
        lengths = draw.values(draw.dtype("PastSequenceLengthsTensor"), (batches, 1), -9, past + 9)
        fields["PastSequenceLengthsTensor"] = lengths
    counts = {"QueryHeadCount": heads, "KeyValueHeadCount": key_heads}
    fields["OutputTensor"] = Out(shape=widened(draw, (batches, queries, heads * value_size)))
    return fields | {"Scale": size**-0.5} | (counts if grouped else {"HeadCount": heads})


ANY_SIZES = 1, 5, 16, 36, 67, 136


@cases(PLAIN, GROUPED, quick=3, full=60)
def random(draw):
    fields = random_fields(draw, draw.dtype(), ANY_SIZES)
    tune = draw.choice(["", "", "attention.rows=16,attention.thin=0", "attention.splits=3"])
    return Case(tune=tune, shuffle=draw.chance(0.6), **fields)


def extremes(draw):
    """Scores that overflow exp, a whole first tile of minus infinity, and rows that must be NaN."""
    q, k, v = (draw.values("float32", (1, tokens, 8), broadcast=0) for tokens in (6, 150, 150))
    position = np.zeros((1, 1, 6, 150), "f")
    position[0, 0, 0, :100] = position[0, 0, 1] = -np.inf
    position[0, 0, 2, 140], position[0, 0, 3, 9], position[0, 0, 4, 70] = 1e30, np.nan, np.inf
    fields = {"QueryTensor": q, "KeyTensor": k, "ValueTensor": v, "HeadCount": 1, "Scale": 0.5}
    return Case(RelativePositionBiasTensor=position, **fields)


fixed(PLAIN, "extremes", extremes)


def floats(*shape):
    return Tensor("float32", shape)


TOKENS = {"QueryTensor": floats(2, 3, 8), "KeyTensor": floats(2, 5, 8), "Scale": 1.0}
refuse = partial(refusal, PLAIN, **TOKENS, ValueTensor=floats(2, 5, 4), HeadCount=2)
refuse("HeadCount is 0; it must be at least 1", HeadCount=0)
refuse("QueryTensor: Sizes[2] is 8; it must be a multiple of the head count, 3", HeadCount=3)
refuse("ValueTensor is NULL, and no stacked tensor gives the values", ValueTensor=None)
refuse("ValueTensor: Sizes[1] is 4; it must be 5", ValueTensor=floats(2, 4, 4))
refuse("KeyTensor: Sizes[0] is 2; it must be 1", KeyTensor=floats(2, 2, 5, 8))
refuse("both give the keys; only one may", StackedKeyValueTensor=floats(2, 5, 2, 2, 4))
refuse("PastValueTensor is NULL", PastKeyTensor=floats(2, 2, 1, 4))
refuse("MaskType is BOOLEAN, so MaskTensor must not be NULL", MaskType="boolean")
refuse("MaskType is NONE, so MaskTensor must be NULL", MaskTensor=Tensor("int32", (1, 2)))
refuse("BiasTensor: Sizes[0] is 24; it must be 20", BiasTensor=floats(24))
refuse("Sizes[3] is 3; it must be 1 or 5", RelativePositionBiasTensor=floats(2, 2, 3, 3))

COUNTS = {"QueryHeadCount": 2, "KeyValueHeadCount": 2}
refuse = partial(refusal, GROUPED, **TOKENS, ValueTensor=floats(2, 5, 4), **COUNTS)
refuse("KeyValueHeadCount is 4; it must divide QueryHeadCount, 2", KeyValueHeadCount=4)
refuse("there are 5 new keys", PastSequenceLengthsTensor=Tensor("int32", (2,)))
refuse(
    "PastSequenceLengthsTensor needs PastKeyTensor, or both present outputs",
    QueryTensor=floats(2, 5, 8),
    PastSequenceLengthsTensor=Tensor("int32", (2,)),
)
