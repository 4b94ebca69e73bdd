"""MULTIHEAD_ATTENTION1's present outputs as a cache, which lasts from one run to the next."""

import directrix
import numpy as np
import pytest
from directrix import ml

BATCH, HEADS, KEY_HEADS, SIZE, ROOM = 2, 4, 2, 8, 80
PROMPT, TOKENS = 66, 69


def attend(q, k, v, cache, past):
    inputs = {
        "QueryTensor": q,
        "KeyTensor": k,
        "ValueTensor": v,
        "PastSequenceLengthsTensor": np.full(BATCH, past, "int32"),
    }
    arrays = {name: directrix.array(np.ascontiguousarray(x)) for name, x in inputs.items()}
    arrays |= cache | {"OutputTensor": directrix.array(np.zeros_like(q))}
    tensors = {name: ml.Tensor(str(x.dtype), x.shape) for name, x in arrays.items()}
    heads = {"QueryHeadCount": HEADS, "KeyValueHeadCount": KEY_HEADS}
    ml.Function(ml.Desc("MULTIHEAD_ATTENTION1", Scale=SIZE**-0.5, **heads, **tensors))(arrays)
    return arrays["OutputTensor"].numpy()


def by_head(x):
    return x.reshape(BATCH, TOKENS, -1, SIZE).swapaxes(1, 2)


def test_a_prompt_and_then_single_tokens_give_causal_attention():
    torch = pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    q, k, v = (
        rng.standard_normal((BATCH, TOKENS, heads * SIZE), "f")
        for heads in (HEADS, KEY_HEADS, KEY_HEADS)
    )
    empty = np.full((BATCH, KEY_HEADS, ROOM, SIZE), np.nan, "f")
    cache = {f"OutputPresent{role}Tensor": directrix.array(empty) for role in ("Key", "Value")}

    spans = [slice(0, PROMPT), *(slice(t, t + 1) for t in range(PROMPT, TOKENS))]
    found = [attend(q[:, span], k[:, span], v[:, span], cache, span.start) for span in spans]

    wanted = torch.nn.functional.scaled_dot_product_attention(
        *(torch.from_numpy(by_head(x)) for x in (q, k, v)), is_causal=True, enable_gqa=True
    )
    np.testing.assert_allclose(by_head(np.concatenate(found, 1)), wanted.numpy(), atol=1e-5)
    for kept, new in zip(cache.values(), (k, v), strict=True):
        np.testing.assert_array_equal(kept.numpy()[:, :, :TOKENS], by_head(new))
        assert np.isnan(kept.numpy()[:, :, TOKENS:]).all()
