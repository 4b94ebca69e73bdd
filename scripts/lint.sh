#!/usr/bin/env bash
# Usage: lint.sh check BUILD [FILE...]   Runs every linter; fails at the end if any did.
#        lint.sh format BUILD [FILE...]  Rewrites the files in the project's format.
# A folder stands for the files in it, and nothing for the whole checkout.
source "$(dirname "$0")/common.sh"

mode=$1 build=$2
shift 2
for path in "$@"; do
    [[ -e $path ]] || die "there is no '$path' to lint."
done
for tool in git clang-format clang-tidy ruff mypy; do
    have $tool || die "$tool is not on PATH."
done

c=() units=() python=() typed=() package=()
while IFS= read -r -d '' file; do
    [[ -f $file ]] || continue
    case $file in
    src/gpu/vma.cpp | *.h) c+=("$file") ;;
    *.c | *.cpp) c+=("$file") units+=("$file") ;;
    tests/*.py) python+=("$file") ;;
    bindings/*.py | examples/*.py | bench/python_calls.py | bench/scaling.py) python+=("$file") package+=("$file") ;;
    *.py) python+=("$file") typed+=("$file") ;;
    esac
done < <(git ls-files -z --cached --others --exclude-standard -- "$@")

failed=()
# Usage: each FILES TOOL ARGUMENT...   Runs the tool if the array FILES has any.
each() {
    local -n files=$1
    shift
    ((${#files[@]})) || return 0
    echo "$* (${#files[@]} files)"
    "$@" "${files[@]}" || failed+=("$1")
}

tidy() {
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$build"
}

# The Python package is checked against NumPy's own types.
mypy_with_numpy() {
    mypy --python-executable "$(PATH=$deps/build/bin:$PATH command -v python3)" \
        --python-version 3.12 --native-parser --cache-dir .mypy_cache/package "$@"
}

# In the build folder, the generated stub stands in for ml/__init__.py.
check_stub() {
    ruff check --quiet --config pyproject.toml --ignore E501,F401,RUF002,RUF022,I "$1" &&
        MYPYPATH=$build/python mypy_with_numpy --package directrix
}

if [[ $mode == format ]]; then
    each c clang-format -i
    each python ruff check --quiet --fix-only --select I
    each python ruff format --quiet
else
    each c clang-format --dry-run --Werror
    each python ruff check --quiet
    each python ruff format --quiet --diff
    each typed mypy
    each package mypy_with_numpy
    stub=()
    [[ ${package[*]-} != *bindings/* ]] || stub=("$build/python/directrix/ml/__init__.pyi")
    each stub check_stub
    each units tidy
fi
((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
