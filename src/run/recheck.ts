import { compareResults } from '../analysis/results';
import { pairsOf } from '../analysis/stopping';
import { NO_DELAY } from '../disk/disk';
import type { Track } from '../measure/ready-server';
import { takeSample } from '../measure/sample';
import type { Entrant, Heat } from '../prepare/cases';
import { executionOf } from './first-sample';

const MOST_EXECUTIONS = 20;

/** Where a side's results differ, runs it and the base again, untimed, until chance is ruled in or out. */
export async function recheckResults(track: Track, heat: Heat, entrant: Entrant): Promise<void> {
  const { journal, host } = track;
  const { run } = journal;
  const caseId = heat.benchCase.id;
  const execution = executionOf(run, caseId);
  const undelayed = { ...heat, benchCase: { ...heat.benchCase, ...NO_DELAY } };
  let base: Entrant | undefined;
  for (;;) {
    const { difference } = compareResults(
      run,
      caseId,
      entrant.side.name,
      pairsOf(run, caseId, entrant.side.name),
    );
    if (!execution || !difference || difference.isProven || difference.executions >= MOST_EXECUTIONS) return;
    host.emit({
      type: 'phase',
      phase: 'sample',
      message: `Checking whether the results of ${entrant.side.name} differ by chance`,
    });
    // Two loads differ by themselves if the setup uses now(), say.
    base ??= entrant.side.ownData ? { ...heat.base, template: await heat.base.load(true) } : heat.base;
    for (const each of [base, entrant]) {
      const { resultDigest, checkDigest } = (await takeSample(track, undelayed, each, execution)).measurement;
      await journal.save({ type: 'recheck', caseId, side: each.side.name, resultDigest, checkDigest });
    }
  }
}
