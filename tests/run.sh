#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

.ci/install.sh doctest-dev git libopenmpi-dev openmpi-bin
cmake -S . -B build -G Ninja -DMENTALESE_TESTS=ON "$@"
cmake --build build --parallel "$(nproc)"
[[ -d ../shared/data ]] || echo "The human data are absent, so their tests skip: see docs/data.md."
ctest --test-dir build --parallel "$(nproc)" --output-on-failure
