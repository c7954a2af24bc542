/** The user's own queries, from the cases of their workloads. */
import { steps, type Step } from '../explore/script';
import { settingStep } from '../explore/vary/settings';
import { groupBy } from '../model/collections';
import { InputError } from '../model/errors';
import type { Case, Plan } from '../model/plan';
import { dataKeyOf } from '../plan/loads';
import { splitExplain } from '../sql/meaning';
import { hashOf } from '../system/files';
import type { Statement } from '../workload/lexer';
import { isPlain, parseWorkload, workloadFor, type Workload } from '../workload/parse';
import { meaningOf, seemsReadOnly, sqlOf } from '../workload/statements';
import type { Query } from './query';

/** Cases that one pair of servers can answer. */
export interface Suite {
  workload: Workload;
  benchCase: Case;
  queries: Query[];
}

/** What a server has unless it is told otherwise. A counting one has none. */
const USUAL_WORKERS = '2';

export function suitesOf({ workloads, cases }: Plan): Suite[] {
  const files = workloads.map(parseWorkload);
  const all = cases.flatMap((benchCase) => {
    const file = files.find(({ name }) => name === benchCase.workload);
    if (!file || !isPlain(file)) return [];
    const workload = workloadFor(file, benchCase);
    const key = hashOf(workload.name, workload.setup, dataKeyOf(benchCase), benchCase.settings);
    return { key, workload: file, benchCase, queries: queriesOf(workload, benchCase, cases.length > 1) };
  });
  const without = files.find(
    ({ name }) => !all.some(({ workload, queries }) => workload.name === name && queries.length > 0),
  );
  if (without) {
    throw new InputError(
      `${without.fileName} has no query whose plan can be compared. That takes a SELECT, INSERT, UPDATE, DELETE or MERGE among the timed statements, and no pgbench, shell, module, standby or other session.`,
    );
  }
  return [...groupBy(all, ({ key }) => key).values()].map((same) => ({
    ...(same[0] as Suite),
    queries: same.flatMap(({ queries }) => queries),
  }));
}

/** Each with whatever comes before it and is no mere query. */
function queriesOf(
  workload: Workload,
  { id, query, variables = {}, settings }: Case,
  isOneOfSeveral: boolean,
): Query[] {
  const stepOf = (statement: Statement): Step => ({
    sql: sqlOf(statement, variables).trim(),
    ending: statement.isGenerator ? 'gexec' : undefined,
    copyData: statement.copyData,
  });
  // All is in a transaction of ours.
  const isKept = (statement: Statement): boolean =>
    statement.shell === undefined &&
    !['begin', 'commit', 'rollback', 'vacuum', 'checkpoint'].includes(meaningOf(statement).verb);
  const workers = settings.max_parallel_workers_per_gather ?? USUAL_WORKERS;
  const before = [
    ...steps(settingStep('max_parallel_workers_per_gather', workers)),
    ...workload.before.filter(isKept).map(stepOf),
  ];
  return workload.measure.filter(isKept).flatMap((statement) => {
    const { hasPlan, verb } = meaningOf(statement);
    const own = {
      caseId: id,
      name: `${query ?? workload.name}, line ${statement.line}${isOneOfSeveral ? ` (${id})` : ''}`,
      before: [...before],
      sql: splitExplain(stepOf(statement).sql)[1].trim(),
      writes: !seemsReadOnly(statement),
    };
    if (verb === 'set' || !seemsReadOnly(statement)) before.push(stepOf(statement));
    return hasPlan ? own : [];
  });
}
