/** Loads awkward tables that are drawn anew, and asks them many questions. */
import { attempt, range, sortBy } from 'es-toolkit';
import { summed } from '../audit/audits';
import { throughIndexes } from '../audit/probes';
import type { Budget, Comparer } from '../compare';
import { steps, type Script } from '../script';
import type { Table } from '../tables';
import { awkwardTables } from './awkward-tables';
import { chooserFor, type Chooser } from './chooser';
import { question } from './questions';
import { loaded, withWorkers, type Stressing } from './stressing';

const BUDGET: Budget = { load: 6e8, timed: 6e7 };
const QUESTIONS = 40;
/** A round whose first questions all stay away from the patch ends there. */
const FIRST_QUESTIONS = 15;

/** Its function runs one round, and says how near that came to the patch. */
export function roundsOf(stressing: Stressing): () => Promise<number> {
  const { comparer, tryout, priors, draw } = stressing;
  const [ofTables, ofQuestions] = [chooserFor(priors, draw), chooserFor(priors, draw)];
  async function ask(script?: Script): Promise<number> {
    if (!script || tryout.suspects.length > 0 || !(await stressing.goesOn())) return 0;
    const tried = await tryout.try(summed(script), undefined, BUDGET);
    if (tried?.isWhole) await withWorkers(stressing, summed(script), BUDGET);
    return tried?.nearness ?? 0;
  }

  async function round(): Promise<number> {
    const data = await loaded(
      stressing,
      summed({ ...awkwardTables(ofTables), timed: steps('SELECT * FROM t') }),
      BUDGET,
    );
    const table = data && (await tableOf(comparer, data.script));
    if (!table) return 0;
    let nearest = 0;
    for (const count of range(QUESTIONS)) {
      if (count === FIRST_QUESTIONS && nearest === 0) break;
      const [, script] = attempt(() => question(ofQuestions, priors, data.script, table));
      const credit = ofQuestions.close();
      const nearness = await ask(script ?? undefined);
      credit(nearness);
      nearest = Math.max(nearest, nearness);
    }
    nearest = Math.max(nearest, data.nearness);
    // What the patch has written wrong, other code reads.
    for (const probe of probesOf(ofTables, data.script, table)) {
      if (nearest > 0 || draw.chance(0.2)) nearest = Math.max(nearest, await ask(probe));
    }
    return nearest;
  }
  return async () => {
    const nearness = await round();
    ofTables.close()(nearness);
    return nearness;
  };
}

async function tableOf(comparer: Comparer, script: Script): Promise<Table | undefined> {
  return (await comparer.tables(script)).find(({ name }) => name === 't');
}

/** With other operators each time. */
function probesOf({ uniform }: Chooser, script: Script, table: Table): Script[] {
  const indexes = table.indexes.map(({ operators, ...index }) => {
    const drawn = operators.map((operator, place) => ({ operator, rank: place && uniform() }));
    return { ...index, operators: sortBy(drawn, ['rank']).map(({ operator }) => operator) };
  });
  return throughIndexes(script, { ...table, indexes });
}
