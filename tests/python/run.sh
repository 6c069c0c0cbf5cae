#!/usr/bin/env bash
# Tests the Python package, as pip installs it into a new environment.
set -euo pipefail
cd "$(dirname "$0")/../.."
# Light optimisation, since compiling takes far longer than the tests do.
SKBUILD_CMAKE_BUILD_TYPE=None CXXFLAGS="-Werror -Og" \
  tests/python/environment.sh build-python examples/python/toys.cpp
build-python/bin/python -B -m unittest discover tests/python '*_test.py'
