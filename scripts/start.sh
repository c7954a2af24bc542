#!/usr/bin/env bash
# Sets up, then benchmarks the example patch. Arguments are passed on to "patchbench run".
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

scripts/setup.sh npm run
node scripts/build.mjs
exec node dist/cli.js run examples/pgstatindex.patch --repo "$postgres_source" --io-method io_uring "$@"
