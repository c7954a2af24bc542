/** Runs statements of the tests again, on tables that have been given awkward rows. */
import { range } from 'es-toolkit';
import { concernedAmong, contentsOf, summed } from '../audit/audits';
import { shuffled } from '../audit/probes';
import { isWhole, type Budget } from '../compare';
import { steps, tidied, type Script } from '../script';
import { setting } from '../vary/settings';
import { chooserFor } from './chooser';
import { hardened } from './harden';
import { settingsFor } from './questions';
import { isQuery, type Specimen } from './specimens';
import { loaded, mustPause, withWorkers, type Stressing } from './stressing';

const BUDGET: Budget = { load: 4e8, timed: 3e7 };
const [MOST_TABLES, QUESTIONS] = [3, 14];
/** For the questions, in milliseconds by the counts. */
const ASKING_MS = 800;

function hasTables({ meaning }: Specimen): boolean {
  return meaning.relations.length > 0 && meaning.verb !== 'drop';
}

/** Its function runs one, and says how near that came to the patch. Nothing if no statement has tables. */
export function retestsOf(stressing: Stressing): () => Promise<number | undefined> {
  const { comparer, tryout, specimens, priors, draw } = stressing;
  const chooser = chooserFor(priors, draw);
  async function ask(script: Script): Promise<number> {
    if (await mustPause(stressing)) return 0;
    const tried = await tryout.try(script, undefined, BUDGET, true);
    if (tried?.isWhole) await withWorkers(stressing, script, BUDGET);
    return tried?.nearness ?? 0;
  }
  async function askHarder(script: Script): Promise<number> {
    const settings = draw.chance(0.6) ? settingsFor(chooser, priors) : {};
    const credit = chooser.close();
    const nearness = await ask(setting(script, settings));
    credit(nearness);
    return nearness;
  }

  async function retest(specimen: Specimen): Promise<number> {
    const given = specimen.script();
    const plain = await comparer.compare({ ...given, timed: steps('SELECT') }, BUDGET);
    tryout.cost += plain.spent;
    const all = isWhole(plain) ? await comparer.tables(given) : [];
    const tables = concernedAmong(all, given).slice(0, MOST_TABLES);
    const hard = tables.length > 0 && (await hardened(stressing, given, tables));
    const data = hard && (await loaded(stressing, { ...hard, timed: steps('SELECT') }, BUDGET));
    if (!data) return 0;

    let nearest = data.nearness;
    const probed = nearest > 0 ? tables.map((table) => shuffled(draw, table)) : [];
    for (const audit of contentsOf(data.script, probed)) await ask(summed(audit));
    const until = tryout.cost + ASKING_MS;
    const others = range(QUESTIONS).flatMap(() => specimens.drawBeside(specimen) ?? []);
    // One that writes comes last, since the data is then loaded anew.
    for (const each of isQuery(specimen) ? [specimen, ...others] : [...others.slice(0, 3), specimen]) {
      if (each !== specimen && tryout.cost > until) continue;
      const { before, timed } = each.script();
      nearest = Math.max(nearest, await askHarder(tidied({ ...data.script, before, timed })));
    }
    return nearest;
  }

  return async () => {
    const [specimen, began] = [specimens.draw(hasTables), tryout.cost];
    if (!specimen) return undefined;
    const nearness = await retest(specimen);
    specimen.spent += tryout.cost - began;
    return nearness;
  };
}
