#!/usr/bin/env bash
# Makes the .vsix. Arguments are passed on to vsce.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

scripts/setup.sh npm
node scripts/build.mjs
exec npx vsce package --no-dependencies --allow-missing-repository --no-rewrite-relative-links "$@"
