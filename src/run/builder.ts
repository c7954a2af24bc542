import { realpath } from 'node:fs/promises';
import path from 'node:path';
import type { Builder } from '../meson/build-folder';
import { findToolchain } from '../meson/toolchain';
import { control } from '../model/controls';
import { RunError } from '../model/errors';
import { BASE } from '../model/facts';
import type { Plan } from '../model/plan';
import type { Run } from '../model/run';
import { openSandbox } from '../system/open-sandbox';
import { makeHome } from '../system/paths';
import { widened, type Sandbox } from '../system/sandbox';
import { parseWorkload } from '../workload/parse';
import type { Services } from './services';

/** The means with which a run's sides are built and started. */
export async function builderFor(run: Pick<Run, 'plan' | 'facts'>, services: Services): Promise<Builder> {
  const { plan } = run;
  const { home, runStep } = services;
  // A stored plan may have been written by anyone, so what it says of its sources is not believed.
  const isOwn = services.sandbox === 'preferred' && isOfWorkingTree(plan);
  const [toolchain, sandbox] = await Promise.all([findToolchain(run), sandboxFor(plan, isOwn, services)]);
  return {
    home,
    repo: plan.repo,
    toolchain: { ...toolchain, sandbox },
    runStep,
    isForeign: (side) => !!sandbox && !isOwn && (side !== BASE || !hasPlainBase(plan)),
  };
}

async function sandboxFor(plan: Plan, isOwn: boolean, services: Services): Promise<Sandbox | undefined> {
  const { home, emit } = services;
  if (services.sandbox === 'off') return undefined;
  await makeHome(home);
  try {
    const cache = await realpath(home.cache);
    const reads = ['builds', 'coverage'].map((kind) => path.join(cache, kind));
    return widened(await openSandbox(home, [plan.repo]), { reads });
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    const posted = plan.workloads.find((file) => parseWorkload(file).reading);
    if (!isOwn || posted) {
      const what = isOwn ? `The script ${posted?.name}` : 'This code';
      throw new RunError(
        `${what} may be a stranger's, and cannot be contained: ${error.message}\nIf you have read and trust it, use ${control('--no-sandbox')}.`,
      );
    }
    emit({ type: 'notice', message: `Your working tree runs without a sandbox: ${error.message}` });
    return undefined;
  }
}

function isOfWorkingTree({ sources }: Plan): boolean {
  return !!sources && !sources.patches?.length && !sources.commonPatches?.length && !sources.rev;
}

/** A commit of the user's repository, built with options that name no program and no compiler flag. */
function hasPlainBase({ common, commits, conditions, isBaseFetched }: Plan): boolean {
  const isPlain = (option: string): boolean => /^-D[a-z0-9_]+=\w*$/.test(option);
  // A bisection's commits take turns at being the base, and are best built in one folder.
  return !common && !commits && !isBaseFetched && (conditions.mesonOptions ?? []).every(isPlain);
}
