#!/usr/bin/env bash
# The job as a reviewer does it by hand: two full builds, then for each sample a copy of the data, a server
# start and psql. Prints "phase NAME SECONDS" and "sample SIDE MILLISECONDS" lines.
#
# usage: by-hand.sh REPO PATCH WORK_FOLDER DELAYED_FOLDER PAIRS
set -euo pipefail
repo=$1 patch=$2 work=$3 delayed=$4 pairs=$5
export CC=cc LC_ALL=C PGHOST=$work PGUSER=postgres

phase() {
	local start=$EPOCHREALTIME name=$1
	shift
	"$@"
	awk -v name="$name" "BEGIN { print \"phase\", name, $EPOCHREALTIME - $start }"
}

build() {
	git clone --quiet "$repo" "$1-source"
	[[ $1 == base ]] || git -C "$1-source" apply "$patch"
	meson setup "$1-build" "$1-source" --prefix="$work/$1" --buildtype=debugoptimized -Dauto_features=disabled -Dliburing=enabled >/dev/null
	ninja -C "$1-build" install >/dev/null
}

server() {
	runuser -u nobody -- "$work/$1/bin/pg_ctl" --silent --log="$work/server.log" --pgdata="$2" \
		--options="-k $work -c listen_addresses= -c io_method=io_uring -c debug_io_direct=data" "$3"
}

load() {
	runuser -u nobody -- base/bin/initdb --no-sync --auth=trust --username=postgres template >/dev/null
	server base "$work/template" start
	base/bin/psql -Xq -c 'CREATE EXTENSION pgstattuple' -c 'CREATE TABLE t (id int PRIMARY KEY)' \
		-c 'INSERT INTO t SELECT generate_series(1, 1000000)' -c 'VACUUM (FREEZE, ANALYZE) t'
	server base "$work/template" stop
}

copy() {
	rm -rf "$delayed/data"
	cp -a template "$delayed/data"
	sync
}

measure() {
	base/bin/psql -Xq -c '\timing on' -c "SELECT * FROM pgstatindex('t_pkey')" | sed -n "s/^Time: \([0-9.]*\) ms.*/sample $1 \1/p"
}

cd "$work"
chown nobody .
phase build build base
phase build build patch
phase load load
for ((pair = 0; pair < pairs; pair++)); do
	for side in base patch; do
		phase copy copy
		phase start server $side "$delayed/data" start
		phase psql measure $side
		phase stop server $side "$delayed/data" stop
	done
done
