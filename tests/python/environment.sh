#!/usr/bin/env bash
# Installs a wheel of the package into a new environment in FOLDER, and builds a module there from FILE.
#   tests/python/environment.sh FOLDER FILE.cpp
set -euo pipefail
cd "$(dirname "$0")/../.."
.ci/install.sh python3-dev python3-venv

/usr/bin/python3 -m venv --clear "$1"
python=$1/bin/python
"$python" -m pip wheel --quiet --no-deps --wheel-dir "$1" .
"$python" -m pip install --quiet "$1"/mentalese-*.whl pybind11
headers=$("$python" -c 'import mentalese; print(mentalese.include_dir())')
packages=$("$python" -c 'import site; print(site.getsitepackages()[0])')
read -ra includes <<<"$("$python" -m pybind11 --includes)"
read -ra flags <<<"${CXXFLAGS:--O3 -DNDEBUG}"
c++ -std=c++20 "${flags[@]}" -shared -fPIC -fvisibility=hidden "${includes[@]}" -I"$headers" \
  "$2" -o "$packages/$(basename "$2" .cpp).so"
