/** Audits as many of the candidates that run the patch as its share of the time allows. */
import type { Budget, Comparer, Trial } from '../compare';
import { looksWrong } from '../hand-over';
import type { Script } from '../script';
import type { Table } from '../tables';
import { auditsOfQuery, auditsOfWrite, isSummed, summed, writes } from './audits';

export interface Ledger {
  candidates: number;
  /** The milliseconds so far, by the counts. */
  cost: number;
}

/** Of all the time, for each reason to audit a candidate. */
const SHARES = { 'runs the patch': 0.08, 'brings news': 0.25, 'is a must': Infinity };
export type Reason = keyof typeof SHARES;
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
  reason: Reason,
) => Promise<Trial | undefined> {
  let spent = 0;
  return async (script, tables, { load, timed }, reason) => {
    if (isSummed(script) || spent > SHARES[reason] * ledger.cost) return undefined;
    const audits = writes(script) ? auditsOfWrite(script, await tables()) : auditsOfQuery(script);
    for (const audit of audits) {
      const trial = await comparer.compare(summed(audit), { load: load + timed, timed: timed * MORE_PASSES });
      if (reason !== 'is a must') spent += trial.spent;
      ledger.cost += trial.spent;
      ledger.candidates++;
      if (!trial.timed) break;
      if (looksWrong(trial, false)) return trial;
    }
    return undefined;
  };
}
