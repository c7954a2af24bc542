#!/usr/bin/env bash
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

scripts/setup.sh npm lint
cache=$PATCHBENCH_DEV_CACHE/lint
npx tsc --incremental --tsBuildInfoFile "$cache/tsc.json"
# No cache, since a file's verdict turns on the types in others.
npx eslint --max-warnings 0 .
npx dpdm --no-tree --no-warning --no-progress --exit-code circular:1 'src/**/*.ts' 'webview/*.ts'
npx prettier --check --cache --cache-strategy content --cache-location "$cache/prettier.json" .
shellcheck -x .ci/run scripts/*.sh src/meson/patchbench-cc src/disk/helper/patchbench-helper test/*/*.sh
