/** The plans of a case's statements, with their costs, estimates, actual rows and times. */
import { readPlan, withActualRows } from '../analysis/plan-lines';
import type { PlanLine } from '../model/query-plans';
import { meaningOf, plannedSqlOf } from '../workload/statements';
import { withReadyServer } from './ready-server';
import { sendStatements } from './sending';
import type { Rig, ServerSpec } from './server-spec';

const MOST_LINES = 200;

/** With `executes`, the measured step is run once more, and untimed. */
export function explainCase(rig: Rig, spec: ServerSpec, executes: boolean): Promise<PlanLine[]> {
  return withReadyServer(
    rig,
    { ...spec, warmUp: undefined },
    async ({ prepared, sender, session: { client } }) => {
      const explain = async (text: string): Promise<PlanLine[]> =>
        readPlan((await client.query<[string]>({ text, rowMode: 'array' })).rows.map(([line]) => line));
      const [lines, explained] = [[] as PlanLine[], new Set<string>()];
      for (const statement of prepared.workload.measure) {
        const sql = plannedSqlOf(statement, sender.variables);
        const { verb, analyzes } = meaningOf(statement);
        if (sql && explained.has(sql)) continue;
        if (sql) {
          explained.add(sql);
          const plan = await explain(`EXPLAIN ${sql}`);
          const isRun = executes && (verb !== 'explain' || analyzes);
          lines.push(...(isRun ? withActualRows(plan, await explain(`EXPLAIN (ANALYZE) ${sql}`)) : plan));
        } else if (executes || verb === 'set') await sendStatements(sender, [statement]);
        if (lines.length >= MOST_LINES) break;
      }
      return lines.slice(0, MOST_LINES);
    },
  );
}
