#!/usr/bin/env bash
# Usage: check_wheels.sh [wheels|git]   Installs the Python package as users do, outside the checkout,
# and runs it with an empty environment and no driver. By default it tries both ways.
source "$(dirname "$0")/common.sh"

version=$(sed -n 's/^#define DRX_VERSION_[A-Z]* //p' include/directrix/core.h | paste -sd .)
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/python/main_job.py examples/python examples/shaders "$scratch"
cd "$scratch"

fresh_environment() {
    environment="$scratch/for $1"
    python3 -m venv "$environment"
}

install() {
    "$environment/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

# PATH has no compiler or conda client, and the Vulkan loader finds none of the system's drivers.
bare() {
    timeout 300 env -i HOME="$environment" PATH="$environment/bin" \
        VK_DRIVER_FILES="$scratch/none.json" python "$@"
}

if [[ ${1:-wheels} == wheels ]]; then
    echo "Checking the wheels"
    fresh_environment wheels
    wheel=$checkout/dist/directrix-$version-py3-none-linux_x86_64.whl
    install --only-binary :all: "$wheel" pytest
    bare -c 'import directrix; directrix.Shader("shaders/blur.hlsl")'
    [[ $(bare main_job.py 2>&1) == *'pip install "directrix[cpu]"'* ]] ||
        die "with no driver, the error does not say what to install."
    install --no-index --find-links "$checkout/dist" "directrix[cpu]"
    bare main_job.py
    bare -m pytest -q python
fi

if [[ ${1:-git} == git ]]; then
    echo "Checking an install from git, which builds the last commit"
    fresh_environment git
    url=$(python3 -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$checkout")
    commit=$(git -C "$checkout" rev-parse HEAD)
    # The build must find none of this checkout's tools.
    PATH=$(tr : '\n' <<<"$PATH" | grep -vF "$deps/" | paste -sd :) install "git+$url@$commit"
    bare main_job.py
fi
echo "The Python package works."
