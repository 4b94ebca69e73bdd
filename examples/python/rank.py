"""Ranks sentences by how near they are in meaning to a query, with a BERT encoder."""

import argparse
import sys
from collections.abc import Sequence

import bert
import hub
import numpy as np
from directrix import ml
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 32


def tokenize(sentences: Sequence[str], model: str) -> np.ndarray:
    """Ids, types and mask, each [sentence, token] and padded to the longest sentence."""
    tokenizer = Tokenizer.from_str(hub.find(model, "tokenizer.json").read_text("utf-8-sig"))
    limit = hub.config(model, "sentence_bert_config.json")["max_seq_length"]
    tokenizer.enable_truncation(limit)
    tokenizer.enable_padding()
    encoded = tokenizer.encode_batch(list(sentences))
    for sentence, tokens in zip(sentences, encoded, strict=True):
        if tokens.overflowing:
            print(f"warning: only {limit} tokens of '{sentence[:30]}...' count", file=sys.stderr)
    return np.array([(e.ids, e.type_ids, e.attention_mask) for e in encoded], "int32").swapaxes(
        0, 1
    )


def build(model: str, dtype: str, batch: int, tokens: int) -> ml.CompiledGraph:
    """The encoder, then each sentence's mean state without its padding, at length 1."""
    config = hub.config(model, model_type="bert", hidden_act="gelu")
    heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
    graph = ml.Graph()
    ids, types, mask = bert.inputs(graph, batch, tokens)
    states = bert.Layers(graph, hub.weights(model), dtype, heads, epsilon).encode(ids, types, mask)
    sums = graph.gemm(graph.cast(mask, dtype=dtype).reshape(batch, 1, tokens), states)
    return graph.compile(graph.lp_normalization(sums.reshape(batch, -1), axis=1, p=2))


def embed(sentences: Sequence[str], model: str, dtype: str) -> np.ndarray:
    """A unit vector for each sentence."""
    inputs = tokenize(sentences, model)
    count, tokens = inputs.shape[1:]
    batch = min(count, BATCH)
    encoder = build(model, dtype, batch, tokens)
    # A graph's sizes are fixed, so the last batch is filled with repeats.
    batches = [np.arange(start, start + batch) % count for start in range(0, count, batch)]
    vectors = np.concatenate([encoder(*inputs[:, rows]).numpy() for rows in batches])
    return vectors[:count].astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("query")
    parser.add_argument("sentences", nargs="+", metavar="sentence")
    hub.add_options(parser, MODEL)
    arguments = parser.parse_args()
    try:
        vectors = embed([arguments.query, *arguments.sentences], arguments.model, arguments.dtype)
    except hub.ERRORS as error:
        sys.exit(f"error: {error}")
    cosines = vectors[1:] @ vectors[0]
    for index in np.argsort(-cosines, kind="stable"):
        print(f"{cosines[index]:6.3f}  {arguments.sentences[index]}")


if __name__ == "__main__":
    main()
