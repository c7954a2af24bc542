/**
 * The explorer's loop. Every choice in it goes by counts and by the seed. The clock, and what psql shows, only say
 * where it stops.
 */
import { maxBy, sortBy } from 'es-toolkit';
import type { Counted, Lead } from '../model/exploration';
import type { Draw } from './draw';
import { findOfCost, findOfWrong, LEAST_COUNTED, type Found, type Handler } from './hand-over';
import type { Entry, Held, Pool } from './pool';
import { dataKeyOf } from './script';
import { KINDS, type Signal } from './signals';
import type { Stress } from './stress/stress';
import type { Tryout, Waiting } from './tryout';
import type { Varied, Varier } from './vary/vary';
import type { MoreSeeds } from './seeds/sow';

export interface Climb {
  tryout: Tryout;
  varier: Varier;
  draw: Draw;
  handler: Handler;
  seeds: MoreSeeds;
  stress: Stress;
  /** It does not end just because it has found a loss, or finds nothing new. */
  isHunt: boolean;
  /** The ratio of a loss that has been shown before it began, or 0. */
  largestFound: number;
  /** False once no more should be varied. */
  goesOn(): Promise<boolean>;
  keep(found: Found): Promise<void>;
}

/** Variations are drawn so many at a time, since those with the same data share a load. */
const BATCH = 4;
/** A lead this large is made into a script once it has not risen for `RIPE_MS`, and a larger one sooner. */
const [SURE, RIPE_MS] = [1.5, 6000];
/** In candidates: a review goes on so long after a loss, for a larger one, and after its last news. */
const [AFTER_A_LOSS, STALLED] = [250, 1200];
/** How often new statements are drawn in their place. */
const AFRESH = 0.05;
/** Of each kind and origin. Most that come to nothing give other rows each time, which one more execution shows. */
const MOST_SUSPECTS = 12;
const LAST_LEADS = 3;

function ratioOf({ value }: Signal): number {
  return 1 + 2 ** value;
}

function metricOf({ key }: Signal): Counted {
  return key.split(' ')[1] as Counted;
}

/** The largest first. */
function leadsAmong(pool: Pool, kind: 'loss' | 'gain'): Held[] {
  const leads = [...pool.held.values()].filter((each) => each.kind === kind && ratioOf(each) >= 1.05);
  return sortBy(leads, [({ value }) => -value]);
}

export function leadsIn(pool: Pool): Lead[] {
  return leadsAmong(pool, 'loss').map((lead) => ({
    metric: metricOf(lead),
    ratio: ratioOf(lead),
    function: lead.key.split(' ')[2] ?? '',
    sql: (lead.entry.script.timed.findLast(({ sql }) => sql !== 'COMMIT')?.sql ?? '')
      .replace(/\s+/g, ' ')
      .replace(/(?<=.{200}).+/, '…'),
  }));
}

export async function climb(search: Climb): Promise<void> {
  const { tryout, draw, handler, isHunt, largestFound } = search;
  const { pool } = tryout;
  let [largestShown, shownAt, newsAt, varied] = [largestFound, largestFound ? 0 : Infinity, 0, 0];
  const examined = new Map<string, number>();
  /** By the counts. A smaller lead is most likely the same loss again. */
  let largestRefined = largestFound * 4;
  const isOpen = ({ refinedAt = -Infinity, value }: Held): boolean => value > refinedAt + 1;

  async function handOver(lead: Held, kind: 'loss' | 'gain'): Promise<void> {
    lead.refinedAt = lead.value;
    // Work that moves may be other work.
    await tryout.audit(lead.entry);
    if (await examineSuspects()) return void (largestShown = Infinity);
    const found = await findOfCost(handler, lead.entry.script, metricOf(lead), kind);
    if (found) await search.keep(found);
    if (kind === 'gain' || !found) return;
    largestShown = Math.max(largestShown, found.kind === 'fault' ? Infinity : found.ratio);
    shownAt = Math.min(shownAt, varied);
  }

  /** Whether one has proved to be at fault. */
  async function examineSuspects(): Promise<boolean> {
    for (let suspect; (suspect = tryout.suspects.shift());) {
      const kind = `${suspect.timed?.[1].ending?.kind ?? 'rows'} ${suspect.script.origin}`;
      examined.set(kind, (examined.get(kind) ?? 0) + 1);
      const found = (examined.get(kind) ?? 0) <= MOST_SUSPECTS && (await findOfWrong(handler, suspect));
      if (!found) continue;
      await search.keep(found);
      return true;
    }
    return false;
  }

  for (;;) {
    if (largestShown === Infinity || (await examineSuspects())) return;
    if (!(await search.goesOn())) break;
    const ripe = leadsAmong(pool, 'loss').find(
      (lead) =>
        isOpen(lead) &&
        ratioOf(lead) >= SURE &&
        (tryout.cost - lead.since) * ratioOf(lead) >= RIPE_MS * SURE &&
        (isHunt || ratioOf(lead) > largestRefined / 2),
    );
    if (ripe && ratioOf(ripe) > largestRefined / 8) {
      largestRefined = Math.max(largestRefined, ratioOf(ripe));
      await handOver(ripe, 'loss');
    }
    const isSatisfied =
      (largestShown >= SURE && varied - shownAt > AFTER_A_LOSS) ||
      (varied - newsAt > STALLED && search.stress.isDone());
    if (isSatisfied && !isHunt) break;

    const leads = leadsAmong(pool, 'loss').filter((lead) => ratioOf(lead) >= LEAST_COUNTED);
    if (tryout.waiting.length === 0 && (isHunt || leads.length === 0)) await search.seeds.tryTest();
    if (tryout.waiting.length === 0) await search.stress.take(leads.some(isOpen));
    if (tryout.waiting.length === 0 && draw.chance(AFRESH)) {
      tryout.waiting.push(...search.seeds.draw().map((script) => ({ script })));
    }
    const waiting = tryout.waiting.pop();
    const parent = waiting ? waiting.parent : pool.next(draw);
    if (!waiting && !parent && tryout.suspects.length === 0) break;
    if (!waiting && !parent) continue;
    for (const { script, kinds } of waiting
      ? asWaiting(search, waiting)
      : variationsOf(search, parent as Entry)) {
      const { news = [], cost = 5 } = (await tryout.try(script, parent)) ?? {};
      const worth = Math.max(0, ...news.map(({ kind }) => KINDS[kind].effort)) / KINDS.loss.effort;
      varied++;
      if (worth > 0.3) newsAt = varied;
      if (parent) parent.spent += cost;
      search.varier.learn(kinds, worth, cost);
    }
  }

  for (const lead of leadsAmong(pool, 'loss').filter(isOpen).slice(0, LAST_LEADS)) {
    if (largestShown === 0 && !handler.isHurried()) await handOver(lead, 'loss');
  }
  const gain = maxBy(leadsAmong(pool, 'gain'), ({ value }) => value);
  if (gain && ratioOf(gain) >= LEAST_COUNTED && !handler.isHurried()) await handOver(gain, 'gain');
}

function variationsOf({ varier, draw }: Climb, parent: Entry): Varied[] {
  const batch: Varied[] = [];
  for (let tries = 0; batch.length < BATCH && tries < BATCH * 10; tries++) {
    // Once single changes have been tried, two or three together may get further.
    const further = Math.min(0.55, 0.15 + parent.spent / 8000);
    const varied = varier.vary(
      parent.script,
      parent.tables,
      1 + Number(draw.chance(further)) + Number(draw.chance(further / 2)),
    );
    if (varied) batch.push(varied);
  }
  const data = dataKeyOf(parent.script);
  return sortBy(batch, [({ script }) => Number(dataKeyOf(script) !== data)]);
}

function asWaiting({ varier }: Climb, { script, parent, variation }: Waiting): Varied[] {
  const varied = variation ? varier.vary(script, parent?.tables ?? [], 1, variation) : { script, kinds: [] };
  return varied ? [varied] : [];
}
