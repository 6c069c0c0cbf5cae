#!/usr/bin/env bash
# Builds and runs the benchmarks, and prints one table. Flags go to Google Benchmark.
#   bench/run.sh [--data FILE] [--benchmark_filter=REGEX]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if [[ ${1:-} == --data ]]; then
  export MENTALESE_DATA=${2:?"--data needs a file"}
  shift 2
fi

"$root/.ci/install.sh" libbenchmark-dev
cmake -S "$root" -B "$root/build" -G Ninja -DMENTALESE_BENCHMARKS=ON -DMENTALESE_TESTS=OFF \
  -DMENTALESE_BENCHMARKS_UNTIMED=OFF >/dev/null
cmake --build "$root/build" --target mentalese_bench --parallel "$(nproc)" >&2
echo "Lists: ${MENTALESE_DATA:-simulated}"
"$root/build/mentalese_bench" "$@"
