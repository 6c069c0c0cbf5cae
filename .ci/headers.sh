#!/usr/bin/env bash
# With clang and libc++, as on a Mac, checks that every header compiles alone, that all of them link
# from two files, and that the programs compile.
set -euo pipefail
cd "$(dirname "$0")/../include"
read -ra mpi <<<"$(mpicxx --showme:compile | sed 's/-I/-isystem /g')"
flags=(-std=c++20 -I"$PWD" -isystem /usr/include/eigen3 "${mpi[@]}" -DOMPI_SKIP_MPICXX
       -Wall -Wextra -Wpedantic -Werror)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
clang=(clang++-16 -stdlib=libc++ "${flags[@]}")
mapfile -t headers < <(find "$PWD/mentalese" -name '*.hpp' -not -path '*/impl/*' | sort)

# As a submodule, a header sees only what it includes, and yet each is parsed once. With the prebuilt
# library it brings in least, which is both stricter and quicker. Several submodules define Hana's
# constants, which only a build with modules minds.
{
  echo 'module all {'
  printf '%s\n' "${headers[@]}" | awk '{ print "module h" NR " { header \"" $0 "\" export * }" }'
  echo '}'
} >"$work/all.modulemap"
"${clang[@]}" -DMENTALESE_PREBUILT -fmodules -fmodule-name=all -fmodules-cache-path="$work" \
  -fno-implicit-module-maps -fmodule-map-file=/usr/lib/llvm-16/include/c++/v1/module.modulemap \
  -Xclang -fmodules-local-submodule-visibility -Xclang -emit-module \
  -Wno-modules-ambiguous-internal-linkage -x c++ -c "$work/all.modulemap" -o "$work/all.pcm"

printf '#include "%s"\n' "${headers[@]}" >"$work/all.hpp"
echo '#include "all.hpp"' >"$work/second.cc"
cat "$work/all.hpp" ../examples/quickstart.cpp >"$work/first.cc"
"${clang[@]}" "$work/first.cc" "$work/second.cc" -lcsv -o "$work/both"
"$work/both"
printf '#include "%s"\n' "$PWD"/../examples/cli/{.,compare}/*.cpp >"$work/program.cc"
printf '%s\0' "$work/program.cc" ../examples/*.cpp ../examples/{lists,cli/languages}/*.cpp |
  xargs -0 -n 1 -P "$(nproc)" "${clang[@]}" -DMENTALESE_PREBUILT -DMENTALESE_VERSION='"0"' \
    -I../examples/cli/languages -fsyntax-only
