import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const CLI = path.join(ROOT, 'dist/cli.js');
export const DEV_CACHE = process.env.PATCHBENCH_DEV_CACHE ?? '/var/cache/patchbench-dev';
export const POSTGRES = path.join(DEV_CACHE, 'postgresql-18.6');
/** Builds and data, shared by all tests and kept between them. */
export const SHARED_HOME = path.join(DEV_CACHE, 'home');
export const CCACHE_DIR = path.join(DEV_CACHE, 'ccache');
export const VSIX = path.join(DEV_CACHE, 'patchbench.vsix');

export const example = (name) => path.join(ROOT, 'examples', `${name}.patch`);
