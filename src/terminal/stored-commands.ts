import type { Command } from '@commander-js/extra-typings';
import { analyse } from '../analysis/analyse';
import { InputError } from '../model/errors';
import { plural } from '../model/format';
import { metricName } from '../model/values';
import { compareRuns } from '../report/compare-runs';
import { subjectOf } from '../report/setup';
import { importRun, readRunFile, readRunOrFile } from '../store/exchange';
import { mergeRuns } from '../store/merge';
import { hostsStillAt } from '../store/placement';
import { deleteRun, findRunId, listRuns } from '../store/store';
import { findHome } from '../system/paths';
import { failOnFlag, formatFlag, listFormatFlag, printRun, requireWhole } from './output';
import { print, printJson, printTable, say } from './progress';
import { parser } from './run-options';

export function addStoredCommands(program: Command): void {
  const home = findHome();

  program
    .command('list')
    .description('list the stored runs, newest first')
    .addOption(listFormatFlag)
    .action(async ({ format }) => {
      const listings = await listRuns(home);
      for (const listing of listings) if ('problem' in listing) say(`patchbench: ${listing.problem}`);
      const runs = listings.flatMap((listing) => ('run' in listing ? listing.run : []));
      const hosts = await Promise.all(runs.map((run) => hostsStillAt(home, run)));
      const rows = runs.map(({ id, status, samples, createdAt, plan }, index) => ({
        ...{ id, status, sampleCount: samples.length, createdAt, on: hosts[index] },
        workloads: plan.workloads.map(({ name }) => name),
        subject: subjectOf(plan),
      }));
      if (format === 'json') return printJson(rows);
      if (rows.length === 0) say('There are no runs yet. Start one with "patchbench run".');
      printTable(
        rows.map((row) => [
          row.id,
          row.on ? `on ${row.on.join(',')}` : row.status,
          plural(row.sampleCount, 'sample'),
          row.workloads.join(',').slice(0, 40),
          row.subject,
        ]),
      );
    });

  program
    .command('show')
    .description('report on a stored run, or export it')
    .argument('[ID]', 'a run, a unique part of its id, or an exported file; default: the newest run')
    .option('--case <ID>', 'with --format sql, in place of the worst')
    .option('--metric <NAME>', 'lead by this one; the samples and intervals stay', parser(metricName.read))
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .action(async (wanted, options) => {
      const id = wanted ?? (await listRuns(home))[0]?.id;
      if (!id) throw new InputError('There are no runs yet. Start one with "patchbench run".');
      const run = await readRunOrFile(home, id);
      await printRun(run, { ...options, leadBy: options.metric });
      if (['text', 'details'].includes(options.format) && run.status === 'failed') {
        say(analyse(run).error ?? 'The run failed.');
      }
      const hosts = await hostsStillAt(home, run);
      if (hosts)
        say(
          `This is what has been brought back from ${hosts.join(', ')}. "patchbench watch ${run.id}" brings the rest.`,
        );
      if (options.failOn) requireWhole(run);
    });

  program
    .command('merge')
    .description('join the shards of a run, and store the whole')
    .argument('<FILE...>', 'the output of --format json, or ids')
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .action(async (files, options) => {
      const merged = mergeRuns(await Promise.all(files.map((file) => readRunOrFile(home, file))));
      await printRun(await importRun(home, merged), options);
      requireWhole(merged);
    });

  program
    .command('compare')
    .description('set two runs side by side, with how their conditions differ')
    .argument('<A>', 'an id or a file')
    .argument('<B>', 'an id or a file')
    .action(async (a, b) =>
      print(compareRuns(analyse(await readRunOrFile(home, a)), analyse(await readRunOrFile(home, b)))),
    );

  program
    .command('import')
    .description("store someone else's run")
    .argument('<FILE>', 'the output of --format json')
    .option('--repo <DIR>', "a checkout that has the run's base, for showing its diff", '.')
    .action(async (file, { repo }) => print((await importRun(home, await readRunFile(file), repo)).id));

  program
    .command('delete')
    .description('delete a stored run')
    .argument('<ID>')
    .action(async (wanted) => {
      const id = await findRunId(home, wanted);
      await deleteRun(home, id);
      say(`Deleted run ${id}.`);
    });
}
