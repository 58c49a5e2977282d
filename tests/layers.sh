#!/bin/bash
# Checks that each folder of src/ is in the list of layers in src/CMakeLists.txt, and includes
# nothing from a folder later in that list. cli comes last, whether it is listed or not.
# Usage: layers.sh [SRC_DIRECTORY]
set -euo pipefail
shopt -s nullglob
cd "${1:-$(dirname "${BASH_SOURCE[0]}")/../src}"

read -ra layers <<<"$(sed 's/#.*//' CMakeLists.txt | tr '\n' ' ' |
    sed -nE 's/.*set\(\s*layers\s([^)]*)\).*/\1/p')"
if ((${#layers[@]} == 0)); then
    echo "src/CMakeLists.txt has no set(layers ...)" >&2
    exit 1
fi

declare -A rank
position=0
for layer in "${layers[@]}" cli; do
    rank[$layer]=$((++position))
done

status=0
complain() {
    echo "$1" >&2
    status=1
}

# The first folder of the path, after any ./ or ../
include='^\s*#\s*include\s*["<](\.\.?/)*([[:alnum:]_-]+)/'
for folder in */; do
    folder=${folder%/}
    if [[ -z ${rank[$folder]:-} ]]; then
        complain "src/$folder is missing from the layers in src/CMakeLists.txt"
        continue
    fi
    while IFS=: read -r file line text; do
        [[ $text =~ $include ]] || continue
        used=${BASH_REMATCH[2]}
        if ((${rank[$used]:-0} > ${rank[$folder]})); then
            complain "src/$file:$line: $folder may not include from $used, which comes after it"
        fi
    done < <(grep -rnE "$include" "$folder")
done
exit "$status"
