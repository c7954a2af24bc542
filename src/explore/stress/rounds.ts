/** Loads awkward tables that are drawn anew, and asks them many questions. */
import { attempt, mean, range } from 'es-toolkit';
import { summed } from '../audit/audits';
import { shuffled, throughIndexes } from '../audit/probes';
import type { Budget, Comparer } from '../compare';
import { steps, type Script } from '../script';
import type { Table } from '../tables';
import { awkwardTables, designOf, type Design } from './awkward-tables';
import { chooserFor } from './chooser';
import { question } from './questions';
import { loaded, mustPause, withWorkers, type Stressing } from './stressing';

const BUDGET: Budget = { load: 6e8, timed: 6e7 };
const QUESTIONS = 40;
/** A round whose first questions all stay away from the patch ends there. They are few once all others have. */
const FIRST_QUESTIONS = { usual: 15, few: 3 };
/** Of the rounds, at most so many start from the tables of an earlier one. */
const AKIN = 0.75;

/** Its function runs one round, and says how near that came to the patch. */
export function roundsOf(stressing: Stressing): () => Promise<number> {
  const { comparer, tryout, priors, draw } = stressing;
  const [ofTables, ofQuestions] = [chooserFor(priors, draw), chooserFor(priors, draw)];
  let [asked, hasComeNear] = [0, false];
  async function ask(script?: Script): Promise<number> {
    if (!script || (await mustPause(stressing))) return 0;
    const tried = await tryout.try(summed(script), undefined, BUDGET);
    if (tried?.isWhole) await withWorkers(stressing, summed(script), BUDGET);
    return tried?.nearness ?? 0;
  }

  async function round(design: Design): Promise<number> {
    const data = await loaded(
      stressing,
      summed({ ...awkwardTables(design), timed: steps('SELECT * FROM t') }),
      BUDGET,
    );
    const table = data && (await tableOf(comparer, data.script));
    if (!table) return 0;
    let nearest = 0;
    const first = FIRST_QUESTIONS[hasComeNear || asked < QUESTIONS ? 'usual' : 'few'];
    for (const count of range(QUESTIONS)) {
      if (count === first && nearest === 0) break;
      const [, script] = attempt(() => question(ofQuestions, priors, data.script, table));
      const credit = ofQuestions.close();
      const nearness = await ask(script ?? undefined);
      credit(nearness);
      asked++;
      hasComeNear ||= nearness > 0;
      nearest = Math.max(nearest, nearness);
    }
    nearest = Math.max(nearest, data.nearness);
    // What the patch has written wrong, other code reads.
    for (const probe of throughIndexes(data.script, shuffled(draw, table))) {
      if (nearest > 0 || draw.chance(0.2)) nearest = Math.max(nearest, await ask(probe));
    }
    return nearest;
  }
  const done: { design: Design; nearness: number; isAkin: boolean }[] = [];
  /** The fewer new tables come as near as the best, the more often one of those is taken up again. */
  function model(): Design | undefined {
    const best = Math.max(0, ...done.map(({ nearness }) => nearness));
    const misses = done.filter(({ isAkin }) => !isAkin).map(({ nearness }) => Number(nearness < best));
    return best > 0 && draw.chance(AKIN * best * mean(misses))
      ? draw.pick(done.filter(({ nearness }) => nearness === best)).design
      : undefined;
  }
  return async () => {
    const like = model();
    const design = designOf(ofTables, like);
    const nearness = await round(design);
    done.push({ design, nearness, isAkin: !!like });
    ofTables.close()(nearness);
    return nearness;
  };
}

async function tableOf(comparer: Comparer, script: Script): Promise<Table | undefined> {
  return (await comparer.tables(script)).find(({ name }) => name === 't');
}
