import { defineConfig } from 'vitest/config';

const MINUTES = 60_000;

/** Those that need a delayed disk, an account or the network, and a few to even out the lanes of scripts/test.sh. */
const WITH_DISK = {
  integration:
    'test/integration/{bad-patches,close-pairing,disk-profile,dm-delay,faults,hosts,installed,main-path,worker,workloads}.test.ts',
  e2e: 'test/e2e/{main-path,review,stored-runs}.test.ts',
};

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
    exclude: ['test/{integration,e2e}/**'],
    isolate: false,
    maxWorkers: 2,
    testTimeout: 2 * MINUTES,
  },
  ...Object.entries(WITH_DISK).flatMap(([kind, withDisk]) => {
    // VS Code on a busy machine now and then loses a click or a key. The report marks a test that was tried again.
    const shared = { ...oneAtATime, retry: kind === 'e2e' ? 1 : 0 };
    return [
      { name: `disk-${kind}`, ...shared, include: [withDisk] },
      { name: `local-${kind}`, ...shared, include: [`test/${kind}/*.test.ts`], exclude: [withDisk] },
    ];
  }),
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
