"""The layer check passes a small project that keeps the rules, and names each one broken."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check_layers.py"
HEADER = "include/directrix/core.h"
PROJECT = {
    HEADER: """#include <stdint.h>
#define DRX_API
typedef struct drx_a_desc {
    uint32_t struct_size;
    uint32_t sizes[3]; /* a comment; with a semicolon */
    void (*callback)(int first, int second);
} drx_a_desc;
typedef struct drx_a_info {
    uint64_t wide;
    uint32_t narrow;
} drx_a_info;
/* DRX_API int drx_in_a_comment(void); */
DRX_API const char *drx_name(void);
""",
    "src/base/os.h": "#include <unistd.h>\n",
    "src/base/text.h": "#include <directrix/core.h>\n#include <stdio.h>\n// #include <dlfcn.h>\n",
    "src/shader/shader.h": '#include "base/os.h"\n#include <glslang/Include/glslang_c_interface.h>',
    "src/gpu/device.h": "#include <vulkan/vulkan_core.h>\n",
    "src/gpu/list.h": '#include "device.h"\n',
    "src/gpu/plan.h": '#include "shader/shader.h"\n',
    "src/graph/graph.h": '#include "gpu/plan.h"\n',
    "src/ml/table.h": '#include "gpu/plan.h"\n',
    "tools/drx/main.c": "#include <directrix/core.h>\n#include <unistd.h>\n",
    "tools/compiler/main.c": '#include "base/text.h"\n#include "shader/shader.h"\n',
    "library.c": "const char *drx_name(void) { return 0; }\n",
}


def check(root, additions):
    for name in PROJECT | additions:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(PROJECT.get(name, "") + additions.get(name, "") + "\n")
    library = root / "library.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, root / "library.c"], check=True)
    command = [sys.executable, SCRIPT, "--root", root, "--library", library]
    return subprocess.run(command, capture_output=True, text=True)


def test_project_that_keeps_the_rules_passes(tmp_path):
    result = check(tmp_path, {})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("src/base/a.c", '/*\n*/\n#include "shader/shader.h"', "src/base/a.c:3: includes shader/"),
        ("src/shader/a.c", '#include "../gpu/plan.h"', "src/shader may not depend on src/gpu"),
        ("tools/drx/a.c", "#include <clang-c/Index.h>", "only tools/layout/parser may include"),
        ("src/gpu/a.c", "#include <ml/table.h>", "src/gpu may not depend on src/ml"),
        ("src/ml/a.c", '#include "graph/graph.h"', "src/ml may not depend on src/graph"),
        ("src/graph/a.c", '#include "ml/table.h"', "src/graph may not depend on src/ml"),
        ("src/extra/a.c", "", "src/extra/a.c: is in no layer"),
        ("src/shader/a.c", "#include <vulkan/vulkan.h>", "only src/gpu may include Vulkan"),
        ("examples/a.c", "#include <vulkan/vulkan.h>", "only src/gpu may include Vulkan"),
        ("src/ml/a.c", '#include "gpu/list.h"', "only src/gpu may include Vulkan"),
        ("src/gpu/a.c", "# include <sys/stat.h>", "only src/base/os* may"),
        ("src/base/a.c", "#include <pthread.h>", "only src/base/os* may"),
        ("tools/drx/a.c", '#include "base/text.h"', "tools may use the public API only"),
        ("tools/compiler/a.c", '#include "gpu/plan.h"', "tools/compiler may not depend on src/gpu"),
        ("examples/a.c", '#include "../src/base/os.h"', "examples may use the public API only"),
        (HEADER, "#include <unistd.h>", "may include only standard headers"),
        (HEADER, "DRX_API int\ndrx_absent(void);", "does not export drx_absent"),
        ("library.c", "int drx_secret(void) { return 0; }", "exports drx_secret"),
        ("include/directrix/a.h", "uint32_t f(void);", "a.h: does not compile alone as c11"),
        (HEADER, "int f(int class);", "does not compile alone as c++17"),
        (HEADER, "struct drx_b_desc {\n int size;\n};", "drx_b_desc does not start with"),
        (
            HEADER,
            "struct drx_b_desc {\n uint32_t struct_size;\n void *data;\n int a, b, c;\n};",
            "drx_b_desc has implicit padding after c",
        ),
    ],
)
def test_broken_rule_is_named(tmp_path, file, text, message):
    result = check(tmp_path, {file: text})
    assert result.returncode == 1
    assert message in result.stderr
