import type { Command } from '@commander-js/extra-typings';
import { pick } from 'es-toolkit';
import { findRepositoryRoot } from '../git/repository';
import { findStreamCallers } from '../git/stream-callers';
import { readRun } from '../store/journal';
import { findRunId } from '../store/store';
import { findHome } from '../system/paths';
import { chooseWorkload, loadCatalogue, workloadsReaching, type Catalogue } from '../workload/catalogue';
import { parseWorkload } from '../workload/parse';
import { listFormatFlag } from './output';
import { print, printJson, printTable, say } from './progress';

export function addCatalogueCommands(program: Command): void {
  program
    .command('workloads')
    .description('list the workloads, built in and in the checkout, or print one')
    .argument('[NAME]', 'a workload or .sql file to check and print; a script without markers is given them')
    .option('--repo <DIR>', 'the checkout', '.')
    .option('--run <ID>', 'those of a stored run instead, as they were measured')
    .addOption(listFormatFlag)
    .action(async (wanted, { repo, run, format }) => {
      const catalogue = await (run
        ? catalogueOfRun(run)
        : loadCatalogue(await findRepositoryRoot(repo).catch(() => undefined)));
      const workloads: Catalogue['workloads'] = wanted
        ? [await chooseWorkload(catalogue, wanted)]
        : catalogue.workloads;
      if (!wanted) catalogue.problems.forEach(({ message }) => say(`patchbench: ${message}`));
      if (format === 'json') {
        printJson(workloads.map((each) => pick(each, ['name', 'title', 'kind', 'area', 'reaches', 'path'])));
      } else if (wanted) print(workloads[0]?.reading?.marked ?? workloads[0]?.text ?? '');
      else printTable(workloads.map(({ name, kind, area = '', title }) => [name, kind, area, title]));
    });

  program
    .command('callers')
    .description('list the places that begin a read stream, with the workloads that reach them')
    .option('--repo <DIR>', 'the checkout', '.')
    .addOption(listFormatFlag)
    .action(async ({ repo, format }) => {
      const root = await findRepositoryRoot(repo);
      const catalogue = await loadCatalogue(root);
      const callers = (await findStreamCallers(root)).map((site) => ({
        ...site,
        workloads: workloadsReaching(catalogue, [site.function]).map(({ name }) => name),
      }));
      if (format === 'json') return printJson(callers);
      printTable(callers.map((at) => [`${at.file}:${at.line}`, at.function, at.workloads.join(',') || '-']));
    });
}

async function catalogueOfRun(wanted: string): Promise<Catalogue> {
  const home = findHome();
  const { plan } = await readRun(home, await findRunId(home, wanted));
  return { workloads: plan.workloads.map(parseWorkload), problems: [] };
}
