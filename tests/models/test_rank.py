"""examples/python/rank.py beside transformers' own model and tokenizer, in float32."""

import os
import subprocess
import sys

import numpy as np
import pytest

transformers = pytest.importorskip("transformers")

import bert  # noqa: E402
import hub  # noqa: E402
import rank  # noqa: E402
import torch  # noqa: E402

SENTENCES = [
    "How do I keep bread from going stale?",
    "The night train to Zürich leaves from platform nine, a little after eleven, on weekdays only.",
    "Wrap the loaf in a cloth and store it in a cool box.",
    "Yeast makes dough rise.",
    "",
]
# Of the largest element's size.
TOLERANCES = {"float32": 1e-4, "float16": 1e-2}
FILES = ["config.json", "model.safetensors", "sentence_bert_config.json", "tokenizer.json"]


@pytest.fixture(scope="module")
def folder(download):
    return download(rank.MODEL, *FILES, "tokenizer_config.json")


@pytest.fixture(scope="module")
def wanted(folder):
    """The tokens, their states, and the sentences' vectors as the model's card defines them."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokens = tokenizer(SENTENCES, padding=True, return_tensors="pt")
    with torch.inference_mode():
        states = transformers.AutoModel.from_pretrained(folder)(**tokens).last_hidden_state
    kept = tokens["attention_mask"][..., None]
    vectors = torch.nn.functional.normalize((states * kept).sum(1) / kept.sum(1))
    return tokens, states.numpy(), vectors.numpy()


def assert_near(found, wanted, dtype):
    np.testing.assert_allclose(found, wanted, rtol=0, atol=TOLERANCES[dtype] * abs(wanted).max())


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_each_tokens_state_matches_transformers(wanted, dtype):
    tokens, states, _ = wanted
    inputs = [
        tokens[key].int().numpy() for key in ("input_ids", "token_type_ids", "attention_mask")
    ]
    batch, length = inputs[0].shape
    encoder = bert.build(hub.weights(rank.MODEL), batch, dtype, length)
    assert_near(encoder(*inputs).numpy(), states, dtype)


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_the_sentences_vectors_match_transformers(wanted, dtype):
    assert_near(rank.embed(SENTENCES, rank.MODEL, dtype), wanted[2], dtype)


def test_more_sentences_than_a_batch_holds(wanted, monkeypatch):
    monkeypatch.setattr(rank, "BATCH", len(SENTENCES))
    order = [0, 1, 2, 3, 4, 3, 2]
    found = rank.embed([SENTENCES[i] for i in order], rank.MODEL, "float16")
    assert_near(found, wanted[2][order], "float16")


def test_a_sentence_past_the_limit_is_cut_with_a_warning(folder, capsys):
    assert rank.tokenize(["word " * 300, "short"], rank.MODEL).shape == (3, 2, 256)
    assert capsys.readouterr().err.count("only 256 tokens of 'word word") == 1


def test_the_program_ranks_from_a_folder_without_pytorch_or_the_hub(folder, wanted, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('the examples must not need PyTorch')")
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    output = subprocess.check_output(
        [sys.executable, rank.__file__, "--model", folder, *SENTENCES],
        env=os.environ | {"PYTHONPATH": paths, "HF_HUB_OFFLINE": "1"},
        text=True,
    )
    cosines = wanted[2][1:] @ wanted[2][0]
    order = np.argsort(-cosines)
    lines = output.splitlines()
    assert [line[8:] for line in lines] == [SENTENCES[1 + i] for i in order]
    np.testing.assert_allclose([float(line[:6]) for line in lines], cosines[order], atol=3e-3)
