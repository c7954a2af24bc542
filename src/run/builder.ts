import type { Builder } from '../meson/build-folder';
import { findToolchain } from '../meson/toolchain';
import type { Run } from '../model/run';
import type { Services } from './services';

/** The means with which a run's sides are built and started. */
export async function builderFor(
  run: Pick<Run, 'plan' | 'facts'>,
  { home, runStep }: Services,
): Promise<Builder> {
  return { home, repo: run.plan.repo, toolchain: await findToolchain(run), runStep, isForeign: () => false };
}
