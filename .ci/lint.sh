#!/usr/bin/env bash
# Runs clang-tidy on every source file. Nearly all its time goes into the headers that they share,
# so the files are gathered into two units.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
include() { git ls-files "$@" | sed "s|.*|#include \"$PWD/&\"|"; }
# Their macro cannot be put in a namespace, so they join the tests.
columns=(examples/causal_functions.cpp examples/fit_table.cpp)

{
  echo '#define MENTALESE_PREBUILT' # the other unit has the definitions
  include 'tests/*_test.cpp' tests/docs/cluster_guide.cpp '*/python/*.cpp'
  include "${columns[@]}" | awk '{ print "#define main main" NR "\n" $0 "\n#undef main" }'
} >"$work/tests.cpp"
{
  # The catalogue is read without making its 28 copies of the evaluators, which others make a few of.
  include include/mentalese/wudsy/language.hpp
  echo 'template <class> constexpr mentalese::wudsy::Language unmade(std::string_view name) {'
  echo '  return {name, nullptr, nullptr, nullptr}; }'
  echo '#define make_language unmade'
  include include/mentalese/wudsy/catalogue.hpp
  echo '#undef make_language'
  include 'include/*.hpp' 'examples/*.hpp' 'bench/synthesis/*.hpp' ':!examples/python'
  # Each example is a program, so it gets a namespace, once its own includes have been seen.
  mapfile -t programs < <(git ls-files 'examples/*.cpp' bench/synthesis/solve.cpp ':!examples/cli' ':!examples/lists' ':!examples/python' "${columns[@]/#/:!}")
  grep -h '^#include <' "${programs[@]}" | grep -v mentalese/ | sort -u
  include "${programs[@]}" | awk '{ print "namespace example" NR " {\n" $0 "\n}" }'
  include 'examples/cli/*.cpp' 'examples/lists/*.cpp' 'bench/*_bench.cpp'
} >"$work/programs.cpp"

read -ra mpi <<<"$(mpicxx --showme:compile | sed 's/-I/-isystem /g')"
read -ra python <<<"$(/usr/bin/python3-config --includes | sed 's/-I/-isystem /g')"
printf '%s\0' "$work"/*.cpp | xargs -0 -P "$(nproc)" -I {} \
  clang-tidy-22 --quiet --config-file=.clang-tidy {} -- -std=c++20 -I"$PWD/include" -I"$PWD/tests" \
  -I"$PWD/examples/cli/languages" -isystem /usr/include/eigen3 "${mpi[@]}" -DOMPI_SKIP_MPICXX \
  -I"$PWD/examples/python/include" "${python[@]}" \
  -DMENTALESE_WITH_MPI -DMENTALESE_VERSION='"0"' -DMENTALESE_SHARED_DIR='"shared"' \
  -DMENTALESE_TESTS_DIR='"tests"' -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS \
  -Wno-return-type # a main in a namespace no longer returns 0 by itself; the build checks this
