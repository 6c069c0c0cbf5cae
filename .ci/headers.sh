#!/usr/bin/env bash
# With clang and libc++, as on a Mac, checks that every header compiles alone, that any number of
# files may include them, and that the programs compile.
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
modular=("${clang[@]}" -DMENTALESE_PREBUILT -fmodules -fmodules-cache-path="$work"
         -fno-implicit-module-maps -fmodule-map-file=/usr/lib/llvm-16/include/c++/v1/module.modulemap
         -Xclang -fmodules-local-submodule-visibility -Wno-modules-ambiguous-internal-linkage)
"${modular[@]}" -fmodule-name=all -Xclang -emit-module -x c++ -c "$work/all.modulemap" \
  -o "$work/all.pcm"

printf '#include "%s"\n' "${headers[@]}" ../examples/quickstart.cpp >"$work/all.cc"
"${clang[@]}" -c "$work/all.cc" -o "$work/all.o"
"${clang[@]}" "$work/all.o" -lcsv -o "$work/all"
"$work/all"
# A second file would define each of these again.
strong=$(nm --extern-only --defined-only --demangle "$work/all.o" | grep -v ' [uVW] \| T main$' || true)
[[ -z $strong ]] || { echo "These need to be inline: $strong" >&2 && exit 1; }

printf '#include "%s"\n' "$PWD"/../examples/cli/{.,compare}/*.cpp >"$work/program.cc"
printf '%s\0' "$work/program.cc" ../examples/*.cpp ../examples/{lists,cli/languages}/*.cpp |
  xargs -0 -n 1 -P "$(nproc)" "${modular[@]}" -fmodule-file="$work/all.pcm" \
    -DMENTALESE_VERSION='"0"' -I../examples/cli/languages -fsyntax-only
