#!/bin/bash
# Runs each NAME.cuda and NAME.hip in this folder, and says whether they print the same.
# `programs.py nvidia` builds the folder.
cd "$(dirname "$0")" || exit 1
export LD_LIBRARY_PATH=$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

compare() {
    local original translated
    if ! original=$(timeout 20 "./$1.cuda" 2>&1); then
        echo "FAILED    $1: the CUDA original printed: $original"
    elif translated=$(timeout 20 "./$1.hip" 2>&1) && [ "$original" = "$translated" ]; then
        echo "same      $1: $(head -n 1 <<<"$original" | cut -c 1-70)"
    else
        printf 'different %s\n  CUDA: %s\n  HIP:  %s\n' "$1" "$original" "$translated"
    fi
}
export -f compare

programs=(*.cuda)
# shellcheck disable=SC2016
results=$(printf '%s\n' "${programs[@]%.cuda}" | xargs -P 6 -n 1 bash -c 'compare "$1"' _)
same=$(grep -c '^same ' <<<"$results")
echo "$results"
echo "$same of ${#programs[@]} print the same"
[ "$same" = "${#programs[@]}" ]
