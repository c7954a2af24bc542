/** Commands that only Patchbench itself gives: to a process that it detaches, and to its copy on another machine. */
import { Argument, type Command } from '@commander-js/extra-typings';
import { encode, type Message } from '../remote/protocol';
import { greet, takeBase, takeJob, tellOfRun } from '../remote/serve';
import { detachJob } from '../run/detach';
import { resumeJob } from '../run/job';
import type { Resumption } from '../run/record';
import { readRun } from '../store/journal';
import { findHome } from '../system/paths';
import { terminalServices } from './services';

const sandboxArgument = new Argument('<SANDBOX>').choices(['required', 'preferred', 'off'] as const);

export function addInnerCommands(program: Command): void {
  const home = findHome();
  const send = (message: Message): void => void process.stdout.write(encode(message));

  program
    .command('conduct', { hidden: true })
    .argument('<ID>')
    .addArgument(sandboxArgument)
    .argument('<HOW>')
    .action(async (id, sandbox, how) => {
      await resumeJob(id, { ...terminalServices(), sandbox }, JSON.parse(how) as Resumption);
    });

  const host = program.command('host', { hidden: true });
  host.command('greet').action(() => greet(home, send));
  host
    .command('base')
    .argument('<TREE>')
    .action((tree) => takeBase(tree, process.stdin));
  host.command('job').action(() => takeJob(home, process.stdin));
  host
    .command('conduct')
    .argument('<ID>')
    .addArgument(sandboxArgument)
    .argument('<HOW>')
    .action(async (id, sandbox, text) => {
      const how = JSON.parse(text) as Resumption;
      const { status, plan } = await readRun(home, id);
      // A shard has only some of the cases, and may be going on while another has stopped.
      const more = how.more?.filter(({ caseId }) => plan.cases.some((each) => each.id === caseId));
      if (status !== 'running') await detachJob(id, { home, sandbox }, { ...how, more });
    });
  host
    .command('follow')
    .argument('<ID>')
    .argument('<LINES>')
    .action(async (id, lines) => {
      const lost = new AbortController();
      process.stdout.once('error', () => lost.abort());
      await tellOfRun(home, id, Number(lines), lost.signal, send);
    });
}
