"""Jobs with textures, samplers, constants, GLSL and indirect dispatch."""

import json

import numpy as np
import pytest
from images import read_png, write_png
from jobs import ROOT, buffer, dispatch, expect, job, printed, scan, show, write, zeros


def texture(values=None, **keys):
    return {"texture": keys, "initialValues": values}


def test_mips_example(drx):
    drx("run", ROOT / "examples/jobs/mips.json")
    level = np.arange(16).reshape(2, 2, 2, 2).mean((1, 3))
    assert np.array_equal(np.load(drx.folder / "mip1.npy"), level)


def test_layers_lie_one_below_the_other(drx):
    pixels = np.arange(96, dtype=np.uint8).reshape(12, 2, 4)
    write_png(drx.folder / "in.png", pixels)
    cube = texture({"sourcePath": "in.png"}, cube=True, format="B8G8R8A8_UNORM")
    checks = write("C", "c.npy"), write("C", "c.png"), expect("C", sourcePath="in.png")
    drx.run(job({"C": cube}, *checks))
    assert np.array_equal(np.load(drx.folder / "c.npy"), pixels.reshape(6, 2, 2, 4))
    assert np.array_equal(read_png(drx.folder / "c.png"), pixels)


def test_glsl_with_indirect_counts_and_constants(drx):
    (drx.folder / "a.comp").write_text("""#version 460
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Out { uint header; uvec2 pairs[]; };
    layout(binding = 1) uniform Settings { uint Level; };
    void main() { pairs[gl_WorkGroupID.x] = uvec2(Level, N); }
    """)
    resources = {"Out": zeros(8, "UINT32"), "Counts": buffer([9, 2, 1, 1], "UINT32")}
    more = {"indirect": "Counts", "indirectOffsetBytes": 4, "constants": {"Level": 2}}
    shader = {"type": "glsl", "sourcePath": "a.comp", "compilerArgs": ["-D", "N=5"]}
    result = drx.run(job(resources, dispatch("a", Out="Out") | more, show("Out"), a=shader))
    assert printed(result.stdout) == ["0, 0, 2, 5, 2, 5, 0, 0"]


@pytest.mark.parametrize(
    ("resource", "message"),
    [
        (texture(format="R32_FLOAT"), "needs a size"),
        (texture(size=[2]), "needs a format"),
        (texture(size=[2], format="RGBA"), "a DXGI_FORMAT"),
        (texture(size=[4], format="R8_UINT", mips=4), "at most 3 mips"),
        (texture({"sourcePath": "a.npy"}, size=[2, 2]), "the shape (1, 2)"),
        (texture({"sourcePath": "a.npy"}, format="R8_UINT"), "holds 300"),
        ({"sampler": {"address": "REPEAT"}}, "WRAP"),
    ],
)
def test_bad_resources(drx, resource, message):
    np.save(drx.folder / "a.npy", np.array([[1, 300]]))
    drx.refuses(job({"R": resource}), message)


def test_resources_of_the_wrong_kind(drx):
    resources = {"T": texture(size=[4], format="R32_FLOAT"), "S": {"sampler": {}}}
    drx.refuses(job(resources, show("S")), "holds no values")
    drx.refuses(job(resources, show("T", mip=1)), "no mip 1")
    call = dispatch("sum", InputTensor="T", OutputTensor=None)
    drx.refuses(job(resources, call, sum=scan(4)), "takes a buffer")


def test_schema_accepts_the_examples():
    schema = json.loads((ROOT / "docs/job.schema.json").read_text())
    jsonschema = pytest.importorskip("jsonschema")  # a machine that runs the archive may lack it
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in (ROOT / "examples/jobs").glob("*.json"):
        lines = [
            line for line in path.read_text().splitlines() if not line.strip().startswith("//")
        ]
        validator.validate(json.loads("\n".join(lines)))
    assert not validator.is_valid(job({"R": texture(size=[0])}))
    assert not validator.is_valid(job({}, show("R", verbos=True)))
