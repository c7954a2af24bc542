import { execa } from 'execa';
import { QUICK } from './flags';
import { CCACHE_DIR, CLI, DEV_CACHE, POSTGRES, SHARED_HOME } from './places';

/** The one long build, made before any test's clock starts. The lane that comes second finds it all in ccache. */
export default async function prepare() {
  // Every project that needs it asks.
  await (globalThis.patchbenchPrepared ??= buildBase());
}

async function buildBase() {
  const run = ['run', '--example', '--repo', POSTGRES, ...QUICK, '--reps', '1', '--format', 'json'];
  const env = { PATCHBENCH_HOME: SHARED_HOME, CCACHE_DIR };
  const { stdout } = await execa('flock', ['--close', `${DEV_CACHE}/prepare.lock`, 'node', CLI, ...run], {
    env,
    stderr: 'inherit',
  });
  await execa('node', [CLI, 'delete', JSON.parse(stdout).id], { env });
}
