/** Runs a query of the tests many times over in one session, each time with other constants. */
import { range } from 'es-toolkit';
import { losesCheck } from '../audit/doubts';
import { costOf, type Budget } from '../compare';
import { differInRows } from '../differences';
import { steps, type Script } from '../script';
import { nearnessOf, type Signal } from '../signals';
import { sit } from '../sitting';
import { setting } from '../vary/settings';
import { timedAmong } from '../vary/variation';
import { mutant } from './mutate';
import { isQuery, type Specimen } from './specimens';
import type { Stressing } from './stressing';

const BUDGET: Budget = { load: 3e8, timed: 2e7 };
const [MUTANTS, DONORS] = [120, 8];
/** A volley whose first ones all stay away from the patch ends there. */
const FIRST_MUTANTS = 20;
/** In milliseconds by the counts: for a volley, and to make one mutant and read its counts. */
const [VOLLEY_MS, MUTANT_MS] = [500, 1.5];
/** Memory that one statement has damaged may be fatal only to a later one. */
const BLAMED = 4;

function fits(specimen: Specimen): boolean {
  return isQuery(specimen) && specimen.sql.length < 2000;
}

/** Its function fires one, and says how near that came to the patch. Nothing if there is no query to start from. */
export function volleysOf(stressing: Stressing): () => Promise<number | undefined> {
  const { lab, comparer, tryout, specimens, priors, draw } = stressing;
  const abyssal = priors.favour(/stack_depth|stack_is_too_deep/) > 1 ? 0.25 : 0.03;
  /** The best value for each signal that a mutant has been handed on for. */
  const handedOn = new Map<string, number>();
  function isWorthVarying(script: Script, signals: Signal[]): boolean {
    const news = tryout.pool
      .newsIn(signals, script, Infinity)
      .filter(({ kind, key }) => kind === 'loss' || (kind === 'changed' && !tryout.pool.held.has(key)))
      .filter(({ key, value }) => value > (handedOn.get(key) ?? -Infinity) + 1);
    for (const { key, value } of news) handedOn.set(key, value);
    return news.length > 0;
  }

  async function fire(script: Script): Promise<number> {
    const loaded = await comparer.compare({ ...script, timed: steps('SELECT') }, BUDGET);
    tryout.cost += loaded.spent;
    if (!loaded.timed) return 0;
    const columns = timedAmong(await comparer.tables(script), script).flatMap((table) => table.columns);
    const donors = range(DONORS).map(() => specimens.draw()?.sql ?? '');
    const mutating = { ...draw, columns, abyssal, donor: () => draw.pick(donors), blunders: [] as number[] };
    const [fired, until] = [new Map<string, Script>(), tryout.cost + VOLLEY_MS];
    let nearest = 0;

    await using sitting = await sit(lab, 'loaded');
    await sitting.run([...script.before, ...steps('SET default_transaction_read_only = on')], BUDGET.load);
    for (let left = MUTANTS; left > 0 && tryout.cost < until && !sitting.isLost; left--) {
      if (fired.size === FIRST_MUTANTS && nearest === 0) break;
      const { script: own, places = [] } = mutant(mutating, script) ?? {};
      const making = own?.setup.slice(script.setup.length) ?? [];
      const key = JSON.stringify([own?.variables, making, own?.timed]);
      if (!own || fired.has(key)) continue;
      fired.set(key, own);
      const made = making.length > 0 ? await sitting.run(making, BUDGET.load, own.variables) : [];
      const timed = await sitting.run(own.timed, BUDGET.timed);
      tryout.candidates++;
      tryout.cost += MUTANT_MS + costOf([timed[0], ...made.slice(0, 1)]);
      const signals = tryout.note(own, timed);
      nearest = Math.max(nearest, nearnessOf(signals));
      const [base, patch] = timed;
      for (const at of base.ending?.code?.startsWith('42') ? places : []) {
        mutating.blunders[at] = (mutating.blunders[at] ?? 0) + 1 / places.length;
      }
      const isOther =
        !base.ending && (patch.ending ? patch.ending.kind !== 'over' : differInRows(own, timed));
      if (isOther || losesCheck({ script: own, timed }, false)) {
        // The clock gives other rows each time.
        const isSteady = sitting.isLost || (await sitting.run(own.timed, BUDGET.timed))[0].rows === base.rows;
        const blamed = isSteady ? [...fired.values()].slice(sitting.isLost ? -BLAMED : -1) : [];
        tryout.waiting.push(...blamed.map((each) => ({ script: each })));
        break;
      }
      if (isWorthVarying(own, signals)) tryout.waiting.push({ script: own });
    }
    if (sitting.isLost) comparer.forget();
    return nearest;
  }

  return async () => {
    const [specimen, began] = [specimens.draw(fits), tryout.cost];
    if (!specimen) return undefined;
    const script = specimen.script();
    const isAlone = script.timed.length === 1;
    const nearness = isAlone
      ? await fire(draw.chance(0.2) ? setting(script, { work_mem: '64kB' }) : script)
      : 0;
    specimen.spent += isAlone ? tryout.cost - began : 1e6;
    return nearness;
  };
}
