/** Audits as many of the candidates that run the patch as its share of the time allows. */
import type { Budget, Comparer, Trial } from '../compare';
import { looksWrong } from '../hand-over';
import { LARGE } from '../refine';
import type { Script } from '../script';
import type { Table } from '../tables';
import { auditsOfQuery, auditsOfWrite, summed, writes } from './audits';

export interface Ledger {
  candidates: number;
  /** The milliseconds so far, by the counts. */
  cost: number;
}

/** Of all the time. A candidate that has brought news has the larger. */
const [SHARE, SHARE_FOR_NEWS] = [0.12, 0.3];
/** Showing values is more work than counting them. */
const MORE_PASSES = 3;

/** Its function is for the script that was compared last, and gives a trial on which the side may be at fault. */
export function auditorOn(
  comparer: Comparer,
  ledger: Ledger,
): (
  script: Script,
  tables: () => Promise<Table[]>,
  budget: Budget,
  isNews: boolean,
) => Promise<Trial | undefined> {
  let spent = 0;
  return async (script, tables, { load, timed }, isNews) => {
    if (spent > (isNews ? SHARE_FOR_NEWS : SHARE) * ledger.cost) return undefined;
    const audits = writes(script) ? auditsOfWrite(script, await tables()) : auditsOfQuery(script);
    for (const audit of audits) {
      const trial = await comparer.compare(summed(audit), { load: load + timed, timed: timed * MORE_PASSES });
      const cost = trial.cost - (trial.loads.length > 0 ? 0 : trial.loadCost);
      spent += cost;
      ledger.cost += cost;
      ledger.candidates++;
      if (!trial.timed) break;
      if (!looksWrong(trial, false)) continue;
      const inFull = await comparer.compare(audit, LARGE);
      return looksWrong(inFull, false) ? inFull : trial;
    }
    return undefined;
  };
}
