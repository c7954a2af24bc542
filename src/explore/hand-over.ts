/** From a lead to a find: refined, and then seen in plain psql. What psql does not show is dropped. */
import { SideFailure } from '../measure/sampler';
import { labelOfCounted, type Cause, type Counted, type Find } from '../model/exploration';
import { formatAmount } from '../model/metrics';
import { inFull, isSummed } from './audit/audits';
import { isSteady } from './audit/steady';
import type { ChangedCode } from './changed-code';
import type { Trial } from './compare';
import { isDefined } from './defined';
import { causeIn, differInRows, ratioIn, shownRatioOf } from './differences';
import type { Both } from './lab';
import { growthOf, refine } from './refine';
import type { Script } from './script';
import { LARGE, lessen, shrink, withoutListedRows, type Refiner } from './shrink';
import { amountShownIn, psqlScript, workloadText } from './write-out';

export interface Handler extends Refiner {
  code: ChangedCode;
  inPsql(side: 0 | 1, script: string): Promise<string | SideFailure>;
  /** Going by its tests, other rows and errors may be what the patch is for. */
  changesResults: boolean;
}

/** It has yet to be given its side and a name of its own. */
export type Found = Omit<Find, 'side'>;

/** By the counts, and then in psql. */
export const [LEAST_COUNTED, LEAST_SHOWN] = [1.15, 1.1];
const PSQL_TRIES = 3;
const HOW = 'Run it with psql -X -f, in an empty database.';

export async function findOfCost(
  handler: Handler,
  script: Script,
  metric: Counted,
  kind: 'loss' | 'gain',
): Promise<Found | undefined> {
  const sign = kind === 'loss' ? 1 : -1;
  const trial = await refine(handler, script, metric, sign);
  const counted = ratioIn(trial, metric) ** sign;
  if (!trial.timed || counted < LEAST_COUNTED) return undefined;
  const body = psqlScript(trial.script, metric);
  const amounts: Both<number> = [Infinity, Infinity];
  const ratio = (): number => shownRatioOf(amounts, metric);
  // A single run of each is believed only where it bears the counts out.
  for (let tries = 0; tries < PSQL_TRIES && !(ratio() ** sign > Math.max(1.5, Math.sqrt(counted))); tries++) {
    for (const side of [0, 1] as const) {
      const output = await handler.inPsql(side, body);
      if (output instanceof SideFailure) {
        // What both sides have been counted to the end of can time out only on a busy machine.
        const isItsOwn =
          side === 1 && (output.fault?.kind === 'crash' || (output.fault && trial.timed[1].ending));
        return isItsOwn ? faultFound(handler, trial, output) : undefined;
      }
      amounts[side] = Math.min(amounts[side], amountShownIn(output));
    }
    if (metric !== 'elapsed' || handler.isHurried()) break;
  }
  if (!(ratio() ** sign >= LEAST_SHOWN)) return undefined;
  const cause = causeIn(trial.timed, handler.code, sign);
  const { label, unit } = labelOfCounted(metric);
  const [base, patch] = amounts.map((amount) => formatAmount(unit, amount));
  return {
    ...described(
      trial.script,
      kind,
      cause,
      `-- ${label}: ${base} on the base, ${patch} with the patch. ${HOW}\n${body}`,
      metric,
    ),
    ...{ metric, ratio: ratio(), cause },
    growth: await growthOf(handler, trial, metric),
  };
}

/** Whether the patched side alone crashed, raised an error or gave other rows. It may yet be no fault of its. */
export function looksWrong({ script, timed }: Trial, changesResults: boolean): 'fault' | 'rows' | undefined {
  if (!timed || timed[0].ending) return undefined;
  const { kind, code = '' } = timed[1].ending ?? {};
  if (kind === 'crash' || code.startsWith('XX')) return 'fault';
  if (changesResults || kind === 'over') return undefined;
  return kind === 'error' ? 'fault' : differInRows(script, timed) && isDefined(script) ? 'rows' : undefined;
}

export async function findOfWrong(handler: Handler, lead: Trial): Promise<Found | undefined> {
  const kind = looksWrong(lead, handler.changesResults);
  const ending = lead.timed?.[1].ending;
  const keeps = (trial: Trial): boolean =>
    looksWrong(trial, handler.changesResults) === kind && trial.timed?.[1].ending?.code === ending?.code;
  const again = await handler.compare(lead.script, LARGE, true);
  if (!again.timed || !keeps(again) || again.timed[0].rows !== lead.timed?.[0].rows) return undefined;
  // Another plan may rightly meet a row that divides by zero.
  const [basePlan, plan] = again.timed.map((reading) => reading.plan?.map(({ name }) => name).join());
  if (ending?.kind === 'error' && !ending.code?.startsWith('XX') && plan !== undefined && plan !== basePlan) {
    return undefined;
  }

  const full = isSummed(lead.script) ? await handler.compare(inFull(lead.script), LARGE) : again;
  let small = keeps(full) ? full : again;
  // Each cut is tried sooner on less data.
  for (const reduce of [withoutListedRows, lessen, shrink]) small = await reduce(handler, small, keeps);
  // What is left of a test's data may be easier to imitate than all of it.
  const generated = await withoutListedRows(handler, small, keeps);
  small = await lessen(handler, generated === small ? small : await shrink(handler, generated, keeps), keeps);
  if (kind === 'rows' && !(await isSteady(handler, small))) return undefined;
  // A memory fault can show on one build and not on another.
  for (const trial of new Set([small, again])) {
    const body = psqlScript(trial.script);
    const [base, patch] = [await handler.inPsql(0, body), await handler.inPsql(1, body)];
    if (base instanceof SideFailure) continue;
    if (patch instanceof SideFailure) return patch.fault && faultFound(handler, trial, patch);
    const sorted = (output: string | SideFailure): string =>
      typeof output === 'string' ? output.split('\n').sort().join('\n') : '';
    if (sorted(base) === sorted(patch) || sorted(base) !== sorted(await handler.inPsql(0, body))) continue;
    const cause = trial.timed && causeIn(trial.timed, handler.code);
    const reproducer = `-- The last statement gives other rows with the patch than on the base. ${HOW}\n${body}`;
    return { ...described(trial.script, 'rows', cause, reproducer), metric: 'elapsed', ratio: 1, cause };
  }
  return undefined;
}

function faultFound(handler: Handler, { script, timed }: Trial, { fault, message }: SideFailure): Found {
  const cause = timed && causeIn(timed, handler.code);
  const what = { crash: 'the server crashes', hang: 'it does not end', error: 'it fails' }[
    fault?.kind ?? 'error'
  ];
  const reproducer = `-- It runs on the base. With the patch, ${what}. ${HOW}\n${psqlScript(script)}`;
  return {
    ...described(script, 'fault', cause, reproducer),
    metric: 'elapsed',
    ratio: 1,
    cause,
    failure: { ...fault, message },
  };
}

/** For a patch that no workload runs. */
export async function findOfReach(handler: Handler, script: Script): Promise<Found | undefined> {
  const body = psqlScript(script, 'elapsed');
  if ((await handler.inPsql(0, body)) instanceof SideFailure) return undefined;
  return { ...described(script, 'reach', undefined, `-- ${HOW}\n${body}`), metric: 'elapsed', ratio: 1 };
}

function described(
  script: Script,
  kind: Find['kind'],
  cause: Cause | undefined,
  reproducer: string,
  metric?: Counted,
): Pick<Found, 'kind' | 'workload' | 'text' | 'reproducer'> {
  const place = cause && (kind === 'loss' || kind === 'gain') ? `, in ${cause.function}()` : '';
  return {
    kind,
    workload: `found_${kind}`,
    text: workloadText(script, `Found from ${script.origin}${place}`, metric),
    reproducer,
  };
}
