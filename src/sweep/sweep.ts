/** Reviews many CommitFest entries against one base, but for those that have not changed since their last review. */
import { mkdir, open } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { maxBy, omit } from 'es-toolkit';
import { noBranch, openCfbot, type Cfbot } from '../git/cfbot';
import { diffTrees } from '../git/changes';
import { openRepository } from '../git/repository';
import { requireCommit } from '../git/revisions';
import type { Entry, Row } from '../model/commitfest';
import { InputError, RunError } from '../model/errors';
import { plural } from '../model/format';
import { sourceOf } from '../model/plan';
import type { Request } from '../model/request';
import { checkoutOrOurs } from '../plan/commitfest';
import { reach } from '../remote/send';
import type { Services } from '../run/services';
import { hashOf, writeDurably } from '../system/files';
import { lockOrClose } from '../system/flock';
import { dataFolder, packageFile } from '../system/paths';
import { isOnPath } from '../system/tools';
import { chooseWorkload, loadCatalogue } from '../workload/catalogue';
import { openEntries } from './open-entries';
import { apartFromBase, readRecord } from './records';
import { reviewEntry, type Task } from './review-entry';

/** What each process that GNU parallel starts is given. Its slot says which host is free. */
export interface Batch {
  tasks: Task[];
  hosts: string[];
  sandbox: Services['sandbox'];
}

/** Gives a row for each entry. After an abort, those that were not reached have none. */
export async function sweep(
  wanted: number[] | 'all',
  given: Request,
  hosts: string[],
  services: Services,
): Promise<Row[]> {
  const { home, signal, emit } = services;
  const folder = dataFolder(home, 'sweep');
  await mkdir(folder, { recursive: true });
  await using lock = await lockOrClose(await open(folder, 'r'), folder);
  if (!lock) throw new InputError('Another sweep is going on. Wait for it, or stop it.');
  if (hosts.length > 1 && !(await isOnPath('parallel'))) {
    throw new RunError(
      'Several hosts share the entries through GNU parallel, which is missing. Install it, or name one host.',
    );
  }

  emit({ type: 'progress', activity: 'provision', message: "Fetching the entries' branches" });
  const cfbot = await openCfbot(signal);
  const numbers = wanted === 'all' ? await openEntries(signal) : wanted;
  const { entries, rows } = await fetchEntries(cfbot, numbers);
  const tasks = await tasksFor(entries, given, signal);
  const due: Task[] = [];
  for (const task of tasks) if (!(await isReviewed(task, services))) due.push(task);
  const count = entries.length + rows.length;
  emit({
    type: 'plan',
    message: `${count} ${count === 1 ? 'entry' : 'entries'}, of which ${due.length} to review.`,
  });

  const begun = new Date().toISOString();
  // A host that lacks something would fail every entry that it is given, and be free for the next soonest.
  for (const host of due.length > 0 ? hosts : []) {
    await (
      await reach(host, services)
    )(['host', 'greet'], { signal });
  }
  try {
    if (hosts.length > 1 && due.length > 0) {
      await inParallel({ tasks: due, hosts, sandbox: services.sandbox }, folder, services);
    } else for (const task of due) await reviewAndTell(task, hosts[0], services);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  for (const task of tasks) {
    const { row } = (await readRecord(home, task.entry.number)) ?? {};
    const isFresh = row && (!due.includes(task) || row.reviewedAt >= begun);
    if (isFresh) rows.push({ ...row, subject: task.entry.subject });
    else if (!signal.aborted) {
      rows.push(
        unreviewed(task.entry.number, 'failed', 'Its review ended without a word.', task.entry.subject),
      );
    }
  }
  return rows;
}

export async function reviewAndTell(task: Task, host: string | undefined, services: Services): Promise<void> {
  const { number } = task.entry;
  const emit: Services['emit'] = (event) =>
    event.type === 'progress'
      ? services.emit({ ...event, message: `Entry ${number}: ${event.message}` })
      : undefined;
  const { outcome } = await reviewEntry(task, host, { ...services, emit });
  services.emit({ type: 'notice', message: `Entry ${number}: ${outcome}` });
}

function unreviewed(entry: number, outcome: Row['outcome'], reason: string, subject = ''): Row {
  return { entry, subject, outcome, reason, runIds: [], reviewedAt: new Date().toISOString() };
}

async function fetchEntries(cfbot: Cfbot, numbers?: number[]): Promise<{ entries: Entry[]; rows: Row[] }> {
  const present = await cfbot.list(numbers);
  await cfbot.fetch(present);
  const entries: Entry[] = [];
  const rows: Row[] = [];
  for (const number of numbers ?? present) {
    try {
      if (!present.includes(number)) throw noBranch(number);
      entries.push(await cfbot.read(number));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      rows.push(unreviewed(number, 'no-branch', error.message.replace(/\. .*/s, '.')));
    }
  }
  return { entries, rows };
}

/** One base serves all, so that it is built and surveyed once: the user's, or the newest of cfbot's. */
async function tasksFor(entries: Entry[], given: Request, signal: AbortSignal): Promise<Task[]> {
  const newest = maxBy(entries, ({ baseAt }) => baseAt);
  if (!newest) return [];
  await using repo = await openRepository(await checkoutOrOurs(given.repo), signal);
  const { commit: base } = await requireCommit(repo.user, given.base ?? newest.base);
  // Read once, so that a mistake is told at once, and an edit during the sweep changes nothing.
  const catalogue = await loadCatalogue(
    repo.root,
    given.workloads?.filter((each) => typeof each === 'string') ?? [],
  );
  const workloads =
    given.workloads &&
    (await Promise.all(given.workloads.map((each) => chooseWorkload(catalogue, each)))).map(sourceOf);
  const request = { ...given, repo: repo.root, base, workloads };
  const asked = omit(request, ['repo', 'base']);
  const tasks: Task[] = [];
  for (const entry of entries) {
    const diff = apartFromBase(await diffTrees(repo, entry.base, entry.tip));
    tasks.push({ entry, request, fingerprint: hashOf(diff, asked, given.base && base) });
  }
  return tasks;
}

/** What did not apply or build may do so on another base. */
async function isReviewed({ entry, fingerprint, request }: Task, { home }: Services): Promise<boolean> {
  const record = await readRecord(home, entry.number);
  if (record?.fingerprint !== fingerprint || !record.row) return false;
  const { outcome, base } = record.row;
  return outcome.startsWith('does-not-') ? base === request.base : outcome !== 'failed';
}

async function inParallel(batch: Batch, folder: string, { signal, emit }: Services): Promise<void> {
  const file = path.join(folder, 'batch.json');
  await writeDurably(file, JSON.stringify(batch));
  emit({
    type: 'progress',
    activity: 'sample',
    message: `Sharing ${plural(batch.tasks.length, 'review')} between the hosts`,
  });
  // The paths go by the environment, where parallel takes no braces in them for its own.
  const command = '"$PATCHBENCH_NODE" "$PATCHBENCH_CLI" sweep-task "$PATCHBENCH_BATCH" {} {%}';
  const parallel = execa(
    'parallel',
    ['--plain', '--line-buffer', '--jobs', String(batch.hosts.length), command],
    {
      input: batch.tasks.map((_, index) => `${index}\n`).join(''),
      env: {
        PARALLEL_SHELL: '/bin/sh',
        PATCHBENCH_NODE: process.execPath,
        PATCHBENCH_CLI: packageFile('dist/cli.js'),
        PATCHBENCH_BATCH: file,
      },
      all: true,
      buffer: false,
      reject: false,
      cancelSignal: signal,
    },
  );
  for await (const line of parallel.iterable({ from: 'all' })) {
    const isRow = /^Entry \d+: [a-z-]+$/.test(line) || !line.startsWith('Entry ');
    emit(isRow ? { type: 'notice', message: line } : { type: 'progress', activity: 'sample', message: line });
  }
  await parallel;
}
