/** What the command line takes and gives beside its arguments and output. */

export const EXIT = { failed: 1, usage: 2, tripped: 3, interrupted: 130 };

export const EXIT_MEANINGS = {
  0: 'The command completed, whatever the outcome.',
  [EXIT.failed]:
    'The patch crashed, or the run or one of its cases failed. For merge and show --fail-on, the run is unfinished or lacks a shard.',
  [EXIT.usage]: 'The usage or the input was bad.',
  [EXIT.tripped]: 'The outcome tripped --fail-on.',
  [EXIT.interrupted]: 'The command was interrupted.',
};

export const ENVIRONMENT = {
  PATCHBENCH_HOME:
    'The folder for caches and runs, in place of the XDG folders. PostgreSQL cannot be built under a path with a dollar sign, a double quote, a backslash or a colon.',
  PATCHBENCH_CACHE_GB: 'The cap on cached builds and data, 20 by default.',
  PATCHBENCH_USER:
    'The account for builds, servers and scripts when Patchbench is started as root, nobody by default.',
  PATCHBENCH_SANDBOX_READ: 'Files and folders that the sandbox may read, with colons between.',
  PATCHBENCH_CFBOT_URL: "A git remote with cfbot's branches, in place of its own.",
  PATCHBENCH_COMMITFEST_URL: 'The CommitFest app, in place of commitfest.postgresql.org.',
  CC: 'The compiler.',
  CCACHE_DIR: 'Patchbench keeps its ccache, of at most 3 GB, in the folder patchbench there.',
  WORKROOT:
    'An already mounted folder for the data. Its latency is measured, and a mismatch with --io-delay is reported.',
  SIZES: 'As --size. The flag wins, and the report says what came from the environment.',
  REPS: 'As --reps, likewise.',
};
