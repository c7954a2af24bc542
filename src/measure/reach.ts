import path from 'node:path';
import { countsIn, hasRun } from '../analysis/reach';
import type { Builder } from '../meson/build-folder';
import { ensureCoverageBuild, takeCounts, type FileCounts } from '../meson/coverage';
import { RunError } from '../model/errors';
import { lastFact } from '../model/facts';
import type { Change } from '../model/plan';
import { reachFactsSchema, type FileCoverage, type ReachFacts } from '../model/run';
import { haveSameRelations } from '../postgres/relation-files';
import type { Entrant, Heat } from '../prepare/cases';
import { attempt } from '../run/attempt';
import { executionOf } from '../run/first-sample';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf, remove } from '../system/files';
import { hasTool, installCommand } from '../system/tools';
import { flushLineCounts } from './instruments/coverage';
import { withTrial, type Track } from './ready-server';

type Counts = Record<string, FileCounts>;

// pgbench does not time its connecting, so what a script that sends nothing runs is taken off.
const IDLE_PGBENCH = { transactions: 1, protocol: 'simple', script: '' };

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
    const facts = await findReach(track, builder, heat, entrant);
    if (facts) await journal.save({ type: 'reach', ...where, ...facts });
  });
  if (!problem) return;
  const message = `Whether ${heat.workload.name} reaches "${where.side}" is not known: ${problem}`;
  await journal.save({ type: 'note', message });
}

async function findReach(
  track: Track,
  builder: Builder,
  heat: Heat,
  entrant: Entrant,
): Promise<ReachFacts | undefined> {
  const { side, settings, template } = entrant;
  const { benchCase, workload, base } = heat;
  const changes = side.changes.filter(
    ({ path, newBlob, hunks }) =>
      path.endsWith('.c') &&
      newBlob &&
      hunks.some(
        ({ kind, newStart }) =>
          kind !== 'inert' && !side.absent.some((each) => each.path === path && each.newStart === newStart),
      ),
  );
  if (changes.length === 0) return undefined;
  const key = hashOf(
    [side, base.side].map(({ build }) => build.value.key),
    changes,
    path.basename(template.entry),
    workload.text,
    settings,
    benchCase.cache,
    benchCase.clients,
  );
  const cached = await findEntry(builder.home, 'reach', key, reachFactsSchema);
  if (cached && !workload.setup.usesOutside) return cached.value;

  if (!(await hasTool('gcov'))) {
    throw new RunError(`gcov is missing; install it with: ${await installCommand(['gcov'])}`);
  }
  track.host.emit({
    type: 'phase',
    phase: 'reach',
    message: `Checking that ${workload.name} reaches ${side.name}`,
  });
  const counts = await countLines(
    track,
    builder,
    heat,
    entrant,
    changes.map((change) => change.path),
  );
  let files = withinHunks(changes, counts);
  if (
    !hasRun(files) &&
    Object.values(files).some(({ functions }) => Object.values(functions).some(Boolean))
  ) {
    const oldPaths = changes.filter(({ oldBlob }) => oldBlob).map(({ oldPath }) => oldPath);
    files = withinHunks(changes, counts, await countLines(track, builder, heat, base, oldPaths));
  }
  const hasSameData =
    side.ownData && !hasRun(files)
      ? await haveSameRelations(base.template.folder, template.folder)
      : undefined;
  return (await makeEntry(builder.home, 'reach', key, () => Promise.resolve({ files, hasSameData }))).value;
}

/** For one execution of the measured step alone, untimed and undelayed, on a build in which `files` count their lines. */
async function countLines(
  track: Track,
  builder: Builder,
  heat: Heat,
  entrant: Entrant,
  files: string[],
): Promise<Counts> {
  const build = await ensureCoverageBuild(builder, entrant.side.tree, entrant.side.job, files);
  const prefix = path.join(track.premises.workFolder, 'coverage');
  const counting = {
    ...entrant,
    site: await track.premises.siteFor(build.folder),
    env: { GCOV_PREFIX: prefix },
  };
  const execution = executionOf(track.journal.run, heat.benchCase.id) ?? { repeats: 1 };
  return withTrial(track, heat, counting, execution, async (trial) => {
    async function countDuring(work: () => Promise<unknown>): Promise<Counts> {
      await flushLineCounts(trial.server);
      await remove(prefix);
      await work();
      await flushLineCounts(trial.server);
      return takeCounts(builder, build, prefix);
    }
    const idle = heat.workload.pgbench ? await countDuring(() => trial.execute(IDLE_PGBENCH)) : {};
    await trial.setCacheState();
    const counts = await countDuring(async () => (await trial.execute()).readOutput());
    for (const [file, inFile] of Object.entries(counts)) {
      for (const kind of ['lines', 'functions'] as const) {
        for (const [name, count] of Object.entries(inFile[kind])) {
          inFile[kind][name] = Math.ceil(
            Math.max(0, count - (idle[file]?.[kind][name] ?? 0)) / execution.repeats,
          );
        }
      }
    }
    return counts;
  });
}

function withinHunks(changes: Change[], counts: Counts, baseCounts?: Counts): Record<string, FileCoverage> {
  const files: Record<string, FileCoverage> = {};
  for (const { path, oldPath, hunks } of changes) {
    const [after, before] = [counts[path], baseCounts?.[oldPath]];
    if (!after) continue;
    const names = Object.keys(after.functions).filter((name) =>
      hunks.some((hunk) => hunk.functions.includes(name)),
    );
    const linesRun = ({ lines, functionOfLine }: FileCounts, name: string): number =>
      Object.keys(lines).filter((line) => lines[line] && functionOfLine[line] === name).length;
    files[path] = {
      lines: Object.fromEntries(
        hunks.flatMap((hunk) => Object.entries(countsIn(after.lines, hunk.newStart, hunk.newCount))),
      ),
      functions: Object.fromEntries(names.map((name) => [name, after.functions[name] ?? 0])),
      base: before && {
        lines: Object.fromEntries(
          hunks.flatMap((hunk) => Object.entries(countsIn(before.lines, hunk.oldStart, hunk.oldCount))),
        ),
        diverted: names.filter((name) => linesRun(before, name) !== linesRun(after, name)),
      },
    };
  }
  return files;
}
