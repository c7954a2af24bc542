import type { Measurement } from '../../model/sample';
import { readVacuumReport, type Transcript } from '../../postgres/transcript';
import { hashOf } from '../../system/files';
import type { Statement } from '../../workload/lexer';
import { isExplain, plannedSqlOf, seemsReadOnly } from '../../workload/statements';
import { planShapeOfCase } from '../ready-server';
import type { Driver } from './driver';

const SHORTEST_SAMPLE_MS = 50;
const REPEATED_SAMPLE_MS = 250;

/** Sends the statements of @measure. */
export const sqlDriver: Driver = {
  // Executing them more than was asked is sound only if they change nothing. Otherwise they are only planned.
  chooseExecution({ workload: { measure, repeat }, benchCase }, attempt) {
    const isWarm = benchCase.cache === 'warm';
    if (!attempt) {
      const hasPlan = measure.some((statement) => plannedSqlOf(statement, {}));
      return { repeats: repeat ?? 1, warmUp: isWarm && hasPlan ? 'planned' : undefined };
    }
    const { elapsedMs, repeats, warmUp, walRecords } = attempt;
    const isSettled =
      warmUp === 'executed'
        ? repeat || elapsedMs * repeats >= SHORTEST_SAMPLE_MS
        : !isWarm || walRecords || !measure.every(seemsReadOnly);
    const enough = elapsedMs < SHORTEST_SAMPLE_MS ? Math.ceil(REPEATED_SAMPLE_MS / elapsedMs) : 1;
    return isSettled ? undefined : { repeats: repeat ?? enough, warmUp: 'executed' };
  },

  async run(ready) {
    const { measure } = ready.prepared.workload;
    const sent = await ready.send(measure, ready.repeats);
    async function describe(): Promise<Partial<Measurement>> {
      const { digests, notices } = await sent.readOutput();
      const digestsOf = (isWanted: (statement: Statement) => boolean): Transcript['digests'] =>
        measure.flatMap(
          (statement, index) => (!isExplain(statement) && isWanted(statement) && digests[index]) || [],
        );
      const ordered = digestsOf(({ outline }) => outline.includes(' order by '));
      return {
        resultDigest: hashOf(digestsOf(() => true).map(({ rows }) => rows)),
        orderDigest: ordered.length > 0 ? hashOf(ordered.map(({ order }) => order)) : undefined,
        planShape: await planShapeOfCase(ready),
        vacuum: readVacuumReport(notices),
      };
    }
    return { elapsedMs: sent.elapsedMs / ready.repeats, describe };
  },
};
