import { execa } from 'execa';
import { CCACHE_DIR, CLI, example, POSTGRES, SHARED_HOME } from './places';

/** The one long build, done before any test's clock starts. */
export default async function buildBase() {
  const options = [
    '--repo',
    POSTGRES,
    '--disk',
    'local',
    '--size',
    '20000',
    '--reps',
    '1',
    '--no-reach',
    '--format',
    'json',
  ];
  const env = { PATCHBENCH_HOME: SHARED_HOME, CCACHE_DIR };
  const { stdout } = await execa('node', [CLI, 'run', example('pgstatindex'), ...options], {
    env,
    stderr: 'inherit',
  });
  await execa('node', [CLI, 'delete', JSON.parse(stdout).id], { env });
}
