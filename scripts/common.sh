# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Downloads and test caches, outside the checkout. Root's must be where the server's account can reach them.
if ((EUID == 0)); then
	: "${PATCHBENCH_DEV_CACHE:=/var/cache/patchbench-dev}"
else
	: "${PATCHBENCH_DEV_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/patchbench-dev}"
fi
export PATCHBENCH_DEV_CACHE
postgres_source=$PATCHBENCH_DEV_CACHE/postgresql-18.6

die() {
	echo "$*" >&2
	exit 1
}

# Asks first, where there is a terminal to ask on.
as_root() {
	local answer shown=${*@Q}
	if ((EUID == 0)); then
		"$@"
	elif [[ -t 0 ]]; then
		read -rp "Run this with sudo? $shown [y/N] " answer
		[[ $answer == [yY]* ]] || die "Stopped. Run that command yourself, then try again."
		sudo -- "$@"
	else
		sudo --non-interactive -- "$@" || die "This needs root, and there is no terminal to ask on: $shown"
	fi
}

# The tests and benchmarks mount disks and make an account, so they start again as root.
become_root() {
	((EUID == 0)) && return
	as_root env "PATH=$PATH:/usr/sbin:/sbin" "CI=${CI:-}" "PATCHBENCH_TEST_POSTGRES=${PATCHBENCH_TEST_POSTGRES:-}" "$@"
	exit
}
