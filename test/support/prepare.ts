import { execa } from 'execa';
import { QUICK } from './flags';
import { CCACHE_DIR, CLI, POSTGRES, ROOT, SHARED_HOME, VSIX } from './places';

/** The one long build, and the .vsix, made before any test's clock starts. Every project that needs them asks. */
export default async function prepare() {
  // Packaging writes dist/ anew, so it cannot go on beside a run.
  await (globalThis.patchbenchPrepared ??= execa('scripts/package.sh', ['--out', VSIX], { cwd: ROOT }).then(
    buildBase,
  ));
}

async function buildBase() {
  const run = ['run', '--example', '--repo', POSTGRES, ...QUICK, '--reps', '1'];
  const env = { PATCHBENCH_HOME: SHARED_HOME, CCACHE_DIR };
  const { stdout } = await execa('node', [CLI, ...run, '--format', 'json'], {
    env,
    stderr: 'inherit',
  });
  await execa('node', [CLI, 'delete', JSON.parse(stdout).id], { env });
}
