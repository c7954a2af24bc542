import { Fault } from '../model/errors';
import { runUntimed } from './ready-server';
import { failureAt, rowsOf } from './sending';
import type { ReadyServer } from './server-spec';

/** A query of @metric may well time something itself, so no other side works meanwhile. */
export async function readOwnMetrics(ready: ReadyServer): Promise<Record<string, number> | undefined> {
  const { prepared, sender, seat } = ready;
  const own: Record<string, number> = {};
  for (const { name, statements } of prepared.workload.metricQueries) {
    const last = statements.at(-1);
    if (!last) continue;
    await runUntimed(ready, statements.slice(0, -1));
    const problem = (given: string): string =>
      `the metric ${name} must be one number, zero or more, and this gave ${given}.`;
    // A Fault, or the server's complaint about the lost session would be added to it.
    const tooMany = new Fault(`${sender.fileName}:${last.line}: ${problem('more than one row')}`, 'error');
    const read = (): Promise<(string | null)[][]> => rowsOf(sender, last, tooMany);
    const [cells = []] = await (seat ? seat.take(read, true) : read());
    const value = cells.length === 1 && cells[0]?.trim() ? Number(cells[0]) : NaN;
    if (!(value >= 0 && value < Infinity)) {
      const given = cells.length === 1 ? (cells[0]?.slice(0, 40) ?? 'NULL') : `${cells.length} values`;
      throw failureAt(sender, last.line, problem(given));
    }
    own[name] = value;
  }
  if (prepared.workload.metricQueries.length === 0) return undefined;
  await seat?.wait();
  return own;
}
