import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from '@commander-js/extra-typings';
import { unique } from '../model/collections';
import { entryNumber } from '../model/commitfest';
import { InputError } from '../model/errors';
import { sweepPage, sweepText, worstRowsFirst } from '../report/sweep';
import { reviewAndTell, sweep, type Batch } from '../sweep/sweep';
import { dataFolder } from '../system/paths';
import { EXIT } from './contract';
import { hostsFlag } from './measure-commands';
import { listFormatFlag } from './output';
import { print, printJson, say } from './progress';
import { commandWithRunOptions } from './run-options';
import { terminalServices } from './services';

const OF_OTHER_SIDES = ['rev', 'example', 'each-commit', 'versions', 'side', 'noise', 'recipe', 'shard'];

export function addSweepCommand(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('sweep');
  program.addCommand(command.copyInheritedSettings(program));
  for (const flag of command.options.filter((each) => OF_OTHER_SIDES.includes(each.name()))) {
    flag.hideHelp();
    command.on(`option:${flag.name()}`, () => {
      throw new InputError(`A sweep sets each entry against one base. Leave out --${flag.name()}.`);
    });
  }
  command
    .description(
      'review many CommitFest entries, but for those that have not changed since their last review',
    )
    .argument('<ENTRY...>', 'numbers or URLs, or "all" for every open entry')
    .addOption(hostsFlag)
    .option('--hunt', 'explore each for the whole time limit')
    .option('--out <DIR>', 'for sweep.html and sweep.txt; default: beside the stored runs')
    .addOption(listFormatFlag)
    .action(async (entries, { on = [], hunt, out, format }) => {
      const services = terminalServices();
      const wanted = entries.join() === 'all' ? 'all' : unique(entries.map(entryNumber));
      const { request, notes } = await readRequest([], process.env);
      notes.forEach(say);
      const folder = path.resolve(out ?? dataFolder(services.home, 'sweep'));
      await mkdir(folder, { recursive: true });
      const rows = await sweep(wanted, { ...request, hunt }, on, services);
      await writeFile(path.join(folder, 'sweep.html'), sweepPage(rows));
      await writeFile(path.join(folder, 'sweep.txt'), sweepText(rows));
      if (format === 'json') printJson(worstRowsFirst(rows));
      else print(sweepText(rows));
      say(`The page is ${path.join(folder, 'sweep.html')}`);
      if (services.signal.aborted) {
        say('Interrupted. The same command goes on from here.');
        process.exitCode = EXIT.interrupted;
      } else if (rows.some(({ outcome }) => outcome === 'failed')) process.exitCode = EXIT.failed;
    });

  program
    .command('sweep-task', { hidden: true })
    .argument('<BATCH>')
    .argument('<TASK>')
    .argument('<SLOT>')
    .action(async (file, index, slot) => {
      const { tasks, hosts, sandbox } = JSON.parse(await readFile(file, 'utf8')) as Batch;
      const task = tasks[Number(index)];
      if (task) await reviewAndTell(task, hosts[Number(slot) - 1], { ...terminalServices(), sandbox });
    });
}
