import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from '@commander-js/extra-typings';
import { hasCode, InputError } from '../model/errors';
import { formatNumber } from '../model/format';
import type { Search, Suggestion } from '../model/suggestion';
import { planRun } from '../plan/plan';
import { whyNothingToRun } from '../plan/workloads';
import { suggest } from '../run/job';
import { EXIT } from './contract';
import { listFormatFlag } from './output';
import { printJson, printTable, say } from './progress';
import { commandWithRunOptions } from './run-options';
import { terminalServices } from './services';

const MOST_SHOWN = 12;

export function addSuggestCommand(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('suggest');
  program.addCommand(command.copyInheritedSettings(program));
  command
    .description('list the workloads and tests that run a patch, best first')
    .argument('[PATCH...]', 'as for run')
    .addOption(listFormatFlag)
    .option('--save <DIR>', 'write those that were made from tests into this folder')
    .action(async (patches, { format, save }) => {
      const services = terminalServices();
      const { request } = await readRequest(patches, process.env);
      if (request.workloads) throw new InputError('suggest finds workloads by itself. Leave out --workload.');
      const { plan } = await planRun(request, services.signal);
      const obstacle = whyNothingToRun(plan);
      const { suggestions, faults, notes }: Search = obstacle
        ? { suggestions: [], faults: [], notes: [obstacle] }
        : await suggest(plan, services);
      notes.forEach(say);
      for (const { message } of faults) say(`patchbench: ${message}`);
      if (faults.length > 0) process.exitCode = EXIT.failed;
      const fromTests = suggestions.filter(({ source }) => source === 'regress');
      if (save) for (const suggestion of fromTests) await saveIn(save, suggestion);

      if (format === 'json') return printJson(suggestions.map(({ text: _text, ...rest }) => rest));
      if (suggestions.length === 0) {
        return obstacle ? undefined : say('No workload and no test was found that runs it.');
      }
      printTable([
        ['', 'WORKLOAD', 'SOURCE', 'LINES', 'RUNS/MS', 'TITLE'],
        ...suggestions
          .filter(({ isChosen }, index) => isChosen || index < MOST_SHOWN)
          .map((each) => [
            each.isChosen ? '*' : '',
            each.path ? path.relative('.', each.path) : each.workload,
            each.source,
            `${each.linesReached}/${each.linesChanged}`,
            formatNumber(each.runsPerMs),
            each.title,
          ]),
      ]);
      say(
        `A run without --workload takes those marked *.${fromTests.length > 0 && !save ? ' --save DIR writes out the ones from regress.' : ''}`,
      );
    });
}

/** A file that is there may have been scaled up since. */
async function saveIn(folder: string, suggestion: Suggestion): Promise<void> {
  await mkdir(folder, { recursive: true });
  const file = path.resolve(folder, `${suggestion.workload}.sql`);
  await writeFile(file, suggestion.text, { flag: 'wx' }).then(
    () => say(`Saved ${file}`),
    (error: unknown) =>
      hasCode(error, 'EEXIST')
        ? say(`${file} is there already, and was left as it is.`)
        : Promise.reject(error as Error),
  );
  suggestion.path = file;
}
