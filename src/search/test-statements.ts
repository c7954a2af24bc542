/** Runs one of the tree's tests on a side's coverage build, and finds the statements that run the patch most. */
import path from 'node:path';
import { maxBy, memoize } from 'es-toolkit';
import { withinHunks } from '../measure/changed-lines';
import { flushCounts } from '../measure/instruments/flush-counts';
import { withReadyServer } from '../measure/ready-server';
import type { ReadyServer, Rig, ServerSpec } from '../measure/server-spec';
import { takeCounts, type CoverageBuild } from '../meson/coverage';
import type { Toolchain } from '../meson/toolchain';
import type { Change } from '../model/plan';
import type { Connection } from '../postgres/connection';
import { readTranscript } from '../postgres/transcript';
import { exchange, type Exchange } from '../postgres/wire';
import { remove } from '../system/files';
import { readIfWithin, writeWithin } from '../system/guarded-files';
import { standsAlone, type TriedStatement } from '../workload/test-history';
import type { TestStatement } from '../workload/test-script';
import { countsByHunk, type HunkCounts } from './ranking';

export interface CoveredSide {
  toolchain: Toolchain;
  build: CoverageBuild;
  changes: Change[];
}

export interface ScriptRun {
  /** The place in the history of the best statement that has not been given yet. None once no other has any worth. */
  nextBest(worth: (rates: HunkCounts) => number): Promise<number | undefined>;
}

/** The counts so far, as each object's .gcda file, after a statement that could become a workload. */
interface Snapshot {
  step: number;
  totalMs: number;
  files: (Buffer | undefined)[];
}

export function send(
  { socket }: Connection,
  statement: Pick<TestStatement, 'sql' | 'copyData'>,
): Promise<Exchange> {
  return exchange(socket, [statement], 1, '', false);
}

/** Runs a statement of a test, and says how it went. */
export async function takeStep(
  { session, workFolder }: ReadyServer,
  statement: TestStatement,
): Promise<{ step: TriedStatement; elapsedMs: number }> {
  const sent = await exchange(session.socket, [statement], 1, path.join(workFolder, 'result'));
  const { error, digests } = await readTranscript(sent.transcript);
  const rows = error || statement.meaning.verb === 'explain' ? undefined : digests[0]?.rows;
  return {
    step: { ...statement, hasFailed: !!error, errorCode: error?.code, rows },
    elapsedMs: sent.elapsedMs,
  };
}

/** Only the statements that are `isEligible`, and succeed, can be found. `history` gets each as it ends. */
export async function runScript(
  rig: Rig,
  spec: ServerSpec,
  { toolchain, build, changes }: CoveredSide,
  { statements, history }: { statements: TestStatement[]; history: TriedStatement[] },
  isEligible: (statement: TestStatement) => boolean,
): Promise<ScriptRun> {
  const { outbox } = rig.workArea;
  const prefix = path.join(outbox, 'coverage');
  const countFiles = build.value.map(({ stem }) => path.join(prefix, `${stem}.gcda`));
  function putBack({ files }: Snapshot): void {
    for (const [index, file] of countFiles.entries()) writeWithin(outbox, file, files[index]);
  }

  const snapshots: [Snapshot, ...Snapshot[]] = [{ step: -1, totalMs: 0, files: [] }];
  const start = { ...spec.start, env: { GCOV_PREFIX: prefix } };
  await withReadyServer(rig, { ...spec, start }, async (ready) => {
    const { server, session } = ready;
    let hasStrayCounts = true;
    for (const statement of statements) {
      const isCounted = isEligible(statement) && standsAlone(statement);
      const last = snapshots.at(-1) as Snapshot;
      if (isCounted && hasStrayCounts) {
        await flushCounts(server, [session.backendPid]);
        putBack(last);
      }
      const { step, elapsedMs } = await takeStep(ready, statement);
      history.push(step);
      hasStrayCounts = !isCounted || !!step.hasFailed;
      if (hasStrayCounts) continue;
      await flushCounts(server, [session.backendPid]);
      const files = countFiles.map((file) => readIfWithin([outbox], file));
      snapshots.push({ step: history.length - 1, totalMs: last.totalMs + elapsedMs, files });
    }
  });
  await remove(prefix);

  // gcov takes as long as fifty statements do, so it reads only the snapshots that halving asks for.
  const countsAt = memoize(async (index: number): Promise<HunkCounts> => {
    putBack(snapshots[index] as Snapshot);
    return countsByHunk(changes, withinHunks(changes, await takeCounts(toolchain, build, prefix)));
  });
  async function span(from: number, to: number): Promise<Span> {
    const [before, after] = [await countsAt(from), await countsAt(to)];
    const ms = (snapshots[to]?.totalMs ?? 0) - (snapshots[from]?.totalMs ?? 0);
    const rates = after.map((lines, hunk) =>
      lines.map((count, line) => (count - (before[hunk]?.[line] ?? 0)) / ms),
    );
    return { from, to, rates };
  }
  const open = new Set(snapshots.length > 1 ? [await span(0, snapshots.length - 1)] : []);
  return {
    async nextBest(worth) {
      for (let among = [...open]; ;) {
        const best = maxBy(among, ({ rates }) => worth(rates));
        if (!best || worth(best.rates) <= 0) return undefined;
        open.delete(best);
        if (best.to - best.from === 1) return snapshots[best.to]?.step;
        const middle = (best.from + best.to) >> 1;
        among = [await span(best.from, middle), await span(middle, best.to)];
        for (const half of among) open.add(half);
      }
    },
  };
}

/** The statements between two snapshots. */
interface Span {
  from: number;
  to: number;
  rates: HunkCounts;
}
