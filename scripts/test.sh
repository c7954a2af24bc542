#!/usr/bin/env bash
# Sets up, then runs every test. Arguments are passed on to vitest.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ ${1:-} == --built ]]; then
	shift
else
	scripts/setup.sh npm
	((EUID == 0)) || node scripts/build.mjs
	become_root scripts/test.sh --built "$@"
fi
scripts/setup.sh run test
scripts/package.sh --out "$PATCHBENCH_DEV_CACHE/patchbench.vsix" >/dev/null
(($# == 0)) || exec node_modules/.bin/vitest run "$@"

# A run takes the whole machine, and a test looks for leftovers on all of it. So the tests go in two lanes, each
# of which seems to have a machine to itself. The local one has no network, no delayed disk, and a cache of its own.
apart=(unshare --pid --fork --kill-child --mount-proc)
mkdir -p "$PATCHBENCH_DEV_CACHE"/{home,local-home} /var/lib/patchbench
# shellcheck disable=SC2016
PATCHBENCH_TEST_LANE=local "${apart[@]}" --net bash -ec '
	busybox ip link set lo up
	mount --bind "$PATCHBENCH_DEV_CACHE"/{local-home,home}
	mount -t tmpfs none /var/lib/patchbench
	node_modules/.bin/vitest run --project unit --project "local-*" || exit' &
local_lane=$!
trap 'kill -KILL "$local_lane"; exit 130' INT TERM
status=0
"${apart[@]}" bash -c 'node_modules/.bin/vitest run --project "disk-*" || exit' || status=$?
wait "$local_lane"
exit "$status"
