#!/usr/bin/env bash
# Times the Python package beside C++, and beside LOTlib3 if PYTHONPATH leads to it.
set -euo pipefail
cd "$(dirname "$0")/../.."
tests/python/environment.sh build-python bench/python/compiled.cpp
build-python/bin/python -m pip install --quiet scipy # for LOTlib3
taskset -c 0 build-python/bin/python -B bench/python/time_to_answer.py
