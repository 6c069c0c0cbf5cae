#!/usr/bin/env bash
# Installs what is missing, builds, learns a concept, compares a few languages and writes a report.
#   examples/run.sh [--data FILE] [--out DIR] [other flags of `mentalese compare`]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

declare -A flags=([--languages]=full-boolean,dnf,nand,only-features,exemplar)
switches=()
while (($#)); do
  case $1 in
    -h | --help) sed -n '2,3s/^# //p' "$0" && exit ;;
    --resume | --overwrite) switches+=("$1") ;;
    --*=*) flags[${1%%=*}]=${1#*=} ;;
    *) flags[$1]=${2:?"$1 needs a value"} && shift ;;
  esac
  shift
done
# Unless told what to do with earlier results, a later run goes beside them.
out=${flags[--out]:-$root/results}
if [[ ! -v flags[--out] ]] && ((${#switches[@]} == 0)); then
  for ((run = 2; ; ++run)); do
    [[ -e $out/run.json ]] || break
    out=$root/results/run-$run
  done
fi
flags[--out]=$out
# Simulated data need only a short search. Any flag of the comparison brings back the usual one.
if ((${#flags[@]} == 2)) && [[ ${switches[*]} != *--resume* ]]; then flags[--steps]=1000; fi
data=()
if [[ -v flags[--data] ]]; then
  data=(--data "${flags[--data]}")
  [[ -r ${data[1]} ]] || { echo "cannot read ${data[1]}" >&2 && exit 1; }
fi
for flag in "${!flags[@]}"; do switches+=("$flag" "${flags[$flag]}"); done

"$root/.ci/install.sh"
cmake -S "$root" -B "$root/build" -G Ninja -DMENTALESE_TESTS=OFF >/dev/null
# The compiler runs faster on large pages.
GLIBC_TUNABLES=glibc.malloc.hugetlb=1 \
  cmake --build "$root/build" --target mentalese_cli --parallel "$(nproc)"

if [[ ! -v flags[--features] ]] && { ((${#data[@]} == 0)) || grep -qiw hg29 "${data[1]}"; }; then
  printf '\nLearning "larger than every other object":\n'
  "$root/build/mentalese" learn "${data[@]}" --language fol --concept hg29 \
    --list "${flags[--train]:-L1}" --alpha .95 --steps 1000000 --top 3
fi

printf '\nComparing languages:\n'
"$root/build/mentalese" compare "${switches[@]}"
# Debian's matplotlib belongs to Debian's Python, which may not be first on the path.
PATH=/usr/bin:$PATH python3 -B "$root/examples/report" "$out"
