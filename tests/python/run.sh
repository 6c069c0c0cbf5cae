#!/usr/bin/env bash
# Tests the Python package, as pip installs it into a new environment.
set -euo pipefail
cd "$(dirname "$0")/../.."
CXXFLAGS=-Werror tests/python/environment.sh build-python examples/python/toys.cpp
build-python/bin/python -B -m unittest discover tests/python '*_test.py'
