/** Differences between the sides that prove nothing as they stand. Each is restated until it does, or is let go. */
import { attempt } from 'es-toolkit';
import { isWhole, type Budget, type Comparer, type Trial } from '../compare';
import { differInRows } from '../differences';
import { quoted } from '../edits';
import { looksWrong } from '../hand-over';
import { linesIn, MOST_LINES } from '../pool';
import { shrink, type Refiner } from '../shrink';
import { appending, freeName, meaningOfStep, statementOf, steps, type Script } from '../script';
import type { Ledger } from './auditor';
import { auditsOfQuery, summed } from './audits';

/** Of all the time. A patch that rightly changes the order of rows raises doubts without end. */
const SHARE = 0.08;
/** In milliseconds by the counts. */
const SHRINKING_MS = 2500;
/** Bad data, and a broken constraint. Any other error may be a limit or a gap that the patch has lifted. */
const [OF_DATA, OF_CONSTRAINTS] = ['22', '23'];
const REFUSES = `(query text) RETURNS boolean LANGUAGE plpgsql AS $$BEGIN EXECUTE query; RETURN false; EXCEPTION WHEN OTHERS THEN RETURN left(SQLSTATE, 2) IN ('${OF_DATA}', '${OF_CONSTRAINTS}'); END$$`;

/** Whether the base raised an error, and the patch has lost the check that raised it. */
export function losesCheck(
  { script, timed }: Pick<Trial, 'script' | 'timed'>,
  changesResults: boolean,
): boolean {
  const [base, patch] = timed?.map(({ ending }) => ending) ?? [];
  if (!base || base.kind === 'crash') return false;
  if (patch) return patch.kind === 'crash';
  // Another way through a table may rightly pass over a row that divides by zero.
  const readsRows = script.timed.some(
    (step) => meaningOfStep(step).hasFrom ?? meaningOfStep(step).relations.length,
  );
  const kind = base.code?.slice(0, 2);
  return !changesResults && (kind === OF_CONSTRAINTS || (kind === OF_DATA && !readsRows));
}

/** Its last statement then runs on the base, and says whether it was refused. */
export function withErrorCaught(script: Script): Script {
  const name = freeName(script, 'refuses');
  const pieces = statementOf(script.timed.at(-1)?.sql ?? '').parts.map((part, index) => {
    const value = `:'${part.replace(/[:'"]/g, '')}'`;
    return index % 2 === 0 ? quoted(part) : part.includes("'") ? `quote_literal(${value})` : value;
  });
  return {
    ...appending(script, 'setup', { sql: `CREATE FUNCTION ${name}${REFUSES}` }),
    timed: [...script.timed.slice(0, -1), ...steps(`SELECT ${name}(${pieces.join(' || ')})`)],
  };
}

function hasOtherRows(trial: Trial): boolean {
  return !!trial.timed && isWhole(trial) && differInRows(trial.script, trial.timed);
}

/** Its function gives a trial on which the side may be at fault. */
export function doubterOn(
  comparer: Comparer,
  ledger: Ledger,
  changesResults: boolean,
): (trial: Trial, budget: Budget) => Promise<Trial | undefined> {
  let [spent, until] = [0, 0];
  const refiner: Refiner = {
    isHurried: () => spent > until,
    async compare(script, budget) {
      const trial = await comparer.compare(script, budget);
      spent += trial.spent;
      ledger.cost += trial.spent;
      ledger.candidates++;
      return trial;
    },
  };
  async function firstWrongAmong(scripts: Script[], budget: Budget): Promise<Trial | undefined> {
    for (const script of scripts) {
      const trial = await refiner.compare(script, budget);
      if (looksWrong(trial, changesResults)) return trial;
    }
    return undefined;
  }
  return async (trial, { load, timed }) => {
    const [budget, audits] = [
      { load, timed: timed * 3 },
      ({ script }: Trial) => auditsOfQuery(script).map(summed),
    ];
    if (spent > SHARE * ledger.cost) return undefined;
    if (losesCheck(trial, changesResults)) {
      const [, caught] = attempt(() => withErrorCaught(trial.script));
      return firstWrongAmong(caught ? [caught] : [], budget);
    }
    if (changesResults || !hasOtherRows(trial)) return undefined;
    const again = await refiner.compare(trial.script, budget);
    if (!hasOtherRows(again) || again.timed?.[0].rows !== trial.timed?.[0].rows) return undefined;
    const audited = await firstWrongAmong(audits(again), budget);
    if (audited) return audited;
    // What leaves its rows open to chance may have no part in the difference.
    if (linesIn(again.script) > MOST_LINES) return undefined;
    until = spent + SHRINKING_MS;
    const small = await shrink(refiner, again, hasOtherRows);
    return small === again ? undefined : firstWrongAmong([small.script, ...audits(small)], budget);
  };
}
