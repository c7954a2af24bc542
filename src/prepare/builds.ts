import { checkOutTree, restoreTree } from '../git/checkout';
import { openRepository, type Repository } from '../git/repository';
import { readTraits, type Traits } from '../git/tree-facts';
import { ensureBuild, type Build } from '../meson/build';
import type { Builder, Job } from '../meson/build-folder';
import { configurationFor } from '../meson/configuration';
import { findToolchain } from '../meson/toolchain';
import { BASE } from '../model/constants';
import { InputError, RunError } from '../model/errors';
import { lastFact } from '../model/facts';
import type { Plan, Side } from '../model/plan';
import type { AbsentHunk } from '../model/run';
import type { Host } from '../run/services';
import { takeMachine } from '../run/take-machine';
import { newRun, type Journal } from '../store/store';
import { describeMachine } from '../system/machine';
import { requireTools } from '../system/tools';
import { findAbsentHunks } from './absent-code';

export interface BuiltSide extends Side {
  build: Build;
  job: Job;
  absent: AbsentHunk[];
  hasIoMethod: boolean;
}

export interface Builds {
  builder: Builder;
  /** The base first. A side that does not build is left out, if any other is left to compare. */
  sides: BuiltSide[];
}

export async function buildSides(
  repo: Repository,
  journal: Pick<Journal, 'run' | 'save'>,
  host: Host,
): Promise<Builds> {
  const { plan } = journal.run;
  const builder: Builder = { home: host.home, toolchain: await findToolchain(), runStep: host.runStep };
  const machine = describeMachine().host;
  const sides: BuiltSide[] = [];
  for (const side of plan.sides) {
    host.emit({ type: 'phase', phase: 'build', message: `Building ${side.name}` });
    await restoreTree(repo, plan.sides, side);
    const traits = await readTraits(repo, side.tree);
    const job = jobFor(repo, plan, side, traits, builder);
    const earlier = lastFact(journal.run, 'build', { side: side.name })?.build;
    const now = recipeText(builder.toolchain.compiler, job.configuration.options);
    const then = earlier ? recipeText(earlier.compiler, earlier.mesonOptions) : now;
    if (then !== now) {
      throw cannotResume(`"${side.name}" was built with ${then}, and would now be built with ${now}`);
    }
    try {
      const build = await ensureBuild(builder, side.tree, job);
      if (earlier && earlier.binariesHash !== build.value.binariesHash && journal.run.samples.length > 0) {
        throw cannotResume(
          `the build of "${side.name}" has left the cache, and building it again gave other binaries`,
        );
      }
      const absent = await findAbsentHunks(repo, builder, { ...side, build, job });
      await journal.save({ type: 'build', side: side.name, host: machine, build: build.value, absent });
      sides.push({ ...side, build, job, absent, hasIoMethod: traits.defaultIoMethod !== undefined });
    } catch (error) {
      if (!(error instanceof RunError) || side.name === BASE || plan.sides.length === 2) throw error;
      await journal.save({ type: 'failure', caseId: '', side: side.name, message: error.message });
    }
  }
  return { builder, sides };
}

/** Fills the cache with a plan's builds, and stores no run. */
export async function prebuild(plan: Plan, host: Host): Promise<void> {
  await requireTools('build');
  await using _lock = await takeMachine('a build', host);
  await using repo = await openRepository(plan.repo);
  await buildSides(repo, { run: newRun(plan), save: () => Promise.resolve() }, host);
}

export function cannotResume(change: string): InputError {
  return new InputError(
    `This run cannot go on: ${change}. Its samples are kept. Start a new run, from its recipe if you like.`,
  );
}

function recipeText(compiler: string, mesonOptions: string[]): string {
  return [compiler, ...mesonOptions].join(' ');
}

function jobFor(repo: Repository, plan: Plan, side: Side, { meson }: Traits, builder: Builder): Job {
  if (!meson.project.includes("'postgresql'")) {
    throw new InputError(
      `"${side.name}" in ${repo.root} is not PostgreSQL 16 or later: it has no meson.build for it. Check --repo and --base.`,
    );
  }
  return {
    sideName: side.name,
    configuration: configurationFor(meson, builder.toolchain, plan.conditions.mesonOptions ?? []),
    checkOut: (folder) => checkOutTree(repo, side.tree, folder),
  };
}
