"""The compiler and reflection."""

import directrix as drx
import pytest

SOURCE = """RWStructuredBuffer<float2> Out : register(u3, space1);
[numthreads(N, 2, 1)] void main() { Out[0] = 1; }"""


@pytest.mark.parametrize(("target", "magic"), [("spirv", b"\x03\x02\x23\x07"), ("dxil", b"DXBC")])
def test_code_and_reflection(target, magic):
    shader = drx.Shader(source=SOURCE, defines={"N": 8}, target=target, disassemble=True)
    out = shader.resources["Out"]
    assert shader.code.startswith(magic) and "main" in shader.disassembly
    assert shader.group_size == shader.entries[0].group_size == (8, 2, 1)
    assert (out.kind, out.register_class, out.register_index) == ("structured_buffer", "u", 3)
    assert out.writes and shader.dtype("Out") == ("f4", (2,))
    assert shader.reflection()["resources"][0]["name"] == "Out"


def test_a_compile_error_has_its_place(tmp_path):
    path = tmp_path / "é b.hlsl"
    path.write_text(SOURCE.replace("N,", "1,").replace("= 1", "= nothing"))
    with pytest.raises(drx.CompileError, match=r"é b\.hlsl:2:\d+: .*nothing") as caught:
        drx.Kernel(path)
    assert (caught.value.diagnostics[0].line, caught.value.diagnostics[0].severity) == (2, "error")


def test_includes_from_python():
    source = f'#include "n.h"\n{SOURCE}'
    shader = drx.Shader(source=source, include=lambda path: "#define N 4")
    assert shader.group_size[0] == 4 and shader.includes[0].endswith("n.h")
    with pytest.raises(ZeroDivisionError):
        drx.Shader(source=source, include=lambda path: 1 / 0)


def test_the_helper_process_and_the_cache(tmp_path):
    drx.configure_cache(tmp_path)
    try:
        options = {"source": SOURCE, "defines": ["N=1"], "isolate": True}
        assert [drx.Shader(**options).cached for _ in range(2)] == [False, True]
        drx.clear_cache()
        assert not drx.Shader(**options).cached
    finally:
        drx.configure_cache()


def test_wrong_options():
    with pytest.raises(drx.NotFoundError, match=r"absent\.hlsl"):
        drx.Shader("absent.hlsl")
    with pytest.raises(TypeError, match="define"):
        drx.Shader(source=SOURCE, define="N=1")
    with pytest.raises(drx.InvalidArgumentError, match="spirv, dxil"):
        drx.Shader(source=SOURCE, target="metal")
