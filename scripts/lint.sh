#!/usr/bin/env bash
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

scripts/setup.sh npm lint
npx tsc
npx eslint --max-warnings 0 .
npx dpdm --no-tree --no-warning --no-progress --exit-code circular:1 'src/**/*.ts' 'webview/*.ts'
npx prettier --check .
shellcheck -x .ci/run scripts/*.sh src/meson/patchbench-cc src/disk/helper/patchbench-helper test/*/*.sh
