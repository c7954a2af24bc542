import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const CLI = path.join(ROOT, 'dist/cli.js');
export const DEV_CACHE = process.env.PATCHBENCH_DEV_CACHE ?? '/var/cache/patchbench-dev';
/** A few tests hold figures of 18.6, or use the example patches that fit only that. */
export const IS_PINNED = !process.env.PATCHBENCH_TEST_POSTGRES;
export const POSTGRES = path.resolve(
  process.env.PATCHBENCH_TEST_POSTGRES || path.join(DEV_CACHE, 'postgresql-18.6'),
);
/** Builds and data, shared by all tests and kept between them. */
export const SHARED_HOME = path.join(DEV_CACHE, IS_PINNED ? 'home' : `home-${path.basename(POSTGRES)}`);
export const POSTGRES_17 = path.join(DEV_CACHE, 'postgresql-17.12');
/** Apart, or the shared build folder would go back and forth between two versions. */
export const HOME_17 = path.join(DEV_CACHE, 'home-17');
export const CCACHE_DIR = path.join(DEV_CACHE, 'ccache');
export const VSIX = path.join(DEV_CACHE, 'patchbench.vsix');

export const example = (name) => path.join(ROOT, 'examples', `${name}.patch`);
/** The example that fits every version with read streams. */
export const PATCH = example('pgstattuple_index');
