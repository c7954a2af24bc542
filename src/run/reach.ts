import path from 'node:path';
import * as z from 'zod';
import { ensureCoverageBuild, readCoverage } from '../build/coverage';
import type { Builder } from '../build/workshop';
import { RunError } from '../model/errors';
import { lastFact } from '../model/facts';
import type { Change } from '../model/plan';
import { fileCoverageSchema, type FileCoverage } from '../model/run';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf, remove } from '../system/files';
import { hasTool, installCommand } from '../system/tools';
import { attempt } from './attempt';
import type { Entrant, Heat } from './entrants';
import { withTrial, type Track } from './trial';

const coverageSchema = z.record(z.string(), fileCoverageSchema);

/** Saves which changed lines the workload runs, or why that is not known. */
export async function checkReach(
  track: Track,
  builder: Builder,
  heat: Heat,
  entrant: Entrant,
): Promise<void> {
  const { journal } = track;
  const where = { caseId: heat.benchCase.id, side: entrant.side.name };
  if (journal.run.plan.conditions.reach === false || lastFact(journal.run, 'reach', where)) return;
  const problem = await attempt(track, async () => {
    const files = await measureReach(track, builder, heat, entrant);
    if (files) await journal.save({ type: 'reach', ...where, files });
  });
  if (!problem) return;
  const message = `Whether ${heat.workload.name} reaches "${where.side}" is not known: ${problem}`;
  await journal.save({ type: 'note', message });
}

/** Runs the workload once, untimed and undelayed, on a build in which the changed files count their lines. */
async function measureReach(
  track: Track,
  builder: Builder,
  heat: Heat,
  entrant: Entrant,
): Promise<Record<string, FileCoverage> | undefined> {
  const { side, settings, template } = entrant;
  const changes = side.changes.filter(
    ({ path, newBlob, hunks }) =>
      path.endsWith('.c') && newBlob && hunks.some(({ kind }) => kind !== 'inert'),
  );
  if (changes.length === 0) return undefined;
  const { cache, clients } = heat.benchCase;
  const key = hashOf(
    side.build.value.key,
    changes,
    path.basename(template.entry),
    heat.workload.text,
    settings,
    cache,
    clients,
  );
  const cached = await findEntry(builder.home, 'reach', key, coverageSchema);
  if (cached) return cached.value;

  if (!(await hasTool('gcov'))) {
    throw new RunError(`gcov is missing; install it with: ${await installCommand(['gcov'])}`);
  }
  track.host.emit({
    type: 'phase',
    phase: 'reach',
    message: `Checking that ${heat.workload.name} reaches ${side.name}`,
  });
  const build = await ensureCoverageBuild(
    builder,
    side.tree,
    side.job,
    changes.map((change) => change.path),
  );
  const prefix = path.join(track.premises.workFolder, 'coverage');
  await remove(prefix);
  const instrumented = {
    ...entrant,
    site: await track.premises.siteFor(build.folder),
    countsLines: { gcovPrefix: prefix },
  };
  await withTrial(track, heat, instrumented, async (trial) => {
    await trial.setCacheState();
    await (await trial.execute(1)).readOutput();
  });
  const coverage = await readCoverage(builder, build, prefix);
  const files = Object.fromEntries(
    changes.flatMap((change) => {
      const file = coverage[change.path];
      return file ? [[change.path, withinHunks(file, change)]] : [];
    }),
  );
  return (await makeEntry(builder.home, 'reach', key, () => Promise.resolve(files))).value;
}

function withinHunks({ lines, functions }: FileCoverage, { hunks }: Change): FileCoverage {
  const isChanged = (line: number): boolean =>
    hunks.some(({ newStart, newCount }) => line >= newStart && line < newStart + newCount);
  return {
    lines: Object.fromEntries(Object.entries(lines).filter(([line]) => isChanged(Number(line)))),
    functions: Object.fromEntries(
      Object.entries(functions).filter(([name]) => hunks.some((hunk) => hunk.functions.includes(name))),
    ),
  };
}
