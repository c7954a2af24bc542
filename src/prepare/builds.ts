import type { Repository } from '../git/repository';
import { readTreeFacts, type TreeFacts } from '../git/tree-facts';
import { checkOutTree, restoreTree } from '../git/trees';
import { ensureBuild, type Build } from '../meson/build';
import type { Builder, BuildSpec } from '../meson/build-folder';
import { configurationFor } from '../meson/configuration';
import { cannotResume, InputError, RunError } from '../model/errors';
import type { Emit } from '../model/events';
import { BASE, lastFact } from '../model/facts';
import type { BuildOptions } from '../model/options';
import type { Side } from '../model/plan';
import type { AbsentHunk } from '../model/run';
import type { Journal } from '../store/journal';
import { hashOf } from '../system/files';
import { describeMachine } from '../system/procfs';
import { extrasFor, parseWorkload } from '../workload/parse';
import { findAbsentHunks } from './absent-code';

export interface BuiltSide extends Side {
  build: Build;
  spec: BuildSpec;
  absent: AbsentHunk[];
  hasIoMethod: boolean;
}

/** The base first. A side that does not build is left out, if any other is left to compare. */
export async function buildSides(
  repo: Repository,
  builder: Builder,
  journal: Journal,
  emit: Emit,
): Promise<BuiltSide[]> {
  const { plan } = journal.run;
  const machine = describeMachine().host;
  const extras = extrasFor(plan.workloads.map(parseWorkload));
  const sides: BuiltSide[] = [];
  for (const side of plan.sides) {
    emit({ type: 'progress', activity: 'build', message: `Building ${side.name}` });
    await restoreTree(repo, plan, side);
    const treeFacts = await readTreeFacts(repo, side.tree);
    const lineage = {
      isForeign: builder.isForeign(side.name),
      base: hashOf(plan.sides[0].tree, plan.conditions.mesonOptions),
    };
    const spec = { ...specFor(repo, side, treeFacts, builder, plan.conditions), ...extras, ...lineage };
    const earlier = lastFact(journal.run, 'build', { side: side.name })?.build;
    const now = recipeText(builder.toolchain.compiler, spec.configuration.options);
    const then = earlier ? recipeText(earlier.compiler, earlier.mesonOptions) : now;
    if (then !== now) {
      throw cannotResume(`"${side.name}" was built with ${then}, and would now be built with ${now}`);
    }
    try {
      const build = await ensureBuild(builder, side.tree, spec);
      if (earlier && earlier.binariesHash !== build.value.binariesHash && journal.run.samples.length > 0) {
        throw cannotResume(
          `the build of "${side.name}" has left the cache, and building it again gave other binaries`,
        );
      }
      const absent = await findAbsentHunks(repo, builder, { ...side, build, spec });
      await journal.save({ type: 'build', side: side.name, host: machine, build: build.value, absent });
      sides.push({ ...side, build, spec, absent, hasIoMethod: treeFacts.defaultIoMethod !== undefined });
    } catch (error) {
      if (!(error instanceof RunError) || side.name === BASE || plan.sides.length === 2) throw error;
      await journal.save({ type: 'failure', caseId: '', side: side.name, message: error.message });
    }
  }
  return sides;
}

function recipeText(compiler: string, mesonOptions: string[]): string {
  return [compiler, ...mesonOptions].join(' ');
}

function specFor(
  repo: Repository,
  side: Side,
  { meson }: TreeFacts,
  builder: Builder,
  options: BuildOptions,
): BuildSpec {
  if (!meson.project.includes("'postgresql'")) {
    throw new InputError(
      `"${side.name}" in ${repo.root} is not PostgreSQL 16 or later: it has no meson.build for it. Check the checkout and the base.`,
    );
  }
  return {
    sideName: side.name,
    configuration: configurationFor(meson, builder.toolchain, options.mesonOptions ?? []),
    checkOut: (folder) => checkOutTree(repo, side.tree, folder),
  };
}
