#!/usr/bin/env bash
# Sets up, then runs every test. Arguments are passed on to vitest.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ ${1:-} == --built ]]; then
	shift
else
	scripts/setup.sh npm
	node scripts/build.mjs
	become_root scripts/test.sh --built "$@"
fi
scripts/setup.sh run test
exec node_modules/.bin/vitest run "$@"
