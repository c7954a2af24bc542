import { defineConfig } from 'vitest/config';

const MINUTES = 60_000;

const ON_REAL_MACHINE = 'test/{integration,e2e}/*.test.ts';
/** Those that need a delayed disk, an account or the network, and some to even out the lanes of scripts/test.sh. */
const WITH_DISK = [
  'test/integration/{bad-patches,disk-profile,faults,installed,main-path,worker,workloads}.test.ts',
  'test/e2e/{main-path,review}.test.ts',
];

const oneAtATime = {
  maxWorkers: 1,
  testTimeout: 5 * MINUTES,
  hookTimeout: 5 * MINUTES,
  globalSetup: 'test/support/prepare.ts',
};

/** One after another. */
const projects = [
  {
    name: 'unit',
    include: ['test/**/*.test.ts'],
    exclude: [ON_REAL_MACHINE],
    isolate: false,
    maxWorkers: 2,
    testTimeout: 2 * MINUTES,
  },
  { name: 'disk', ...oneAtATime, include: WITH_DISK },
  { name: 'local', ...oneAtATime, include: [ON_REAL_MACHINE], exclude: WITH_DISK },
];

export default defineConfig({
  oxc: { target: 'node20' },
  test: {
    cache: false,
    reporters: ['default', './test/support/no-skips.ts'],
    projects: projects.map((test, index) => ({
      extends: true,
      test: { ...test, sequence: { groupOrder: index + 1 } },
    })),
  },
});
