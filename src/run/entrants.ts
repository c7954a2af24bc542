import { DEFAULT_TIMEOUT_SECONDS, BASE } from '../model/constants';
import { messageOf, RunError } from '../model/errors';
import { formatDuration } from '../model/format';
import type { Case, Plan, Settings } from '../model/plan';
import { checkSettings } from '../postgres/settings';
import type { Site } from '../postgres/site';
import { hashOf } from '../system/files';
import { parseWorkload, type Workload } from '../workload/parse';
import type { BuiltSide } from './builds';
import type { Host } from './host';
import type { Premises } from './premises';
import type { Journal } from './store';
import { ensureTemplate, type Template } from './templates';

/** A side, ready for one case. */
export interface Entrant {
  side: BuiltSide;
  site: Site;
  settings: Settings;
  template: Template;
}

export interface Heat {
  benchCase: Case;
  workload: Workload;
  base: Entrant;
  others: Entrant[];
}

/** Checks the settings and loads the data for each case, so that no mistake waits hours to be found. */
export async function prepareHeats(
  cases: Case[],
  sides: BuiltSide[],
  premises: Premises,
  journal: Journal,
  host: Host,
): Promise<Heat[]> {
  const { plan, id: runId } = journal.run;
  const contenders = [];
  for (const side of sides) {
    const site = await premises.siteFor(side.build.folder);
    contenders.push({ side, site });
    const distinct = new Map(
      cases.map((benchCase) => settingsFor(benchCase, side)).map((settings) => [hashOf(settings), settings]),
    );
    for (const settings of distinct.values()) await checkSettings(site, settings, side.name, host.signal);
  }

  const workloads = plan.workloads.map(parseWorkload);
  const failedLoads = new Set<string>();
  const heats: Heat[] = [];
  for (const benchCase of cases) {
    const workload = workloads.find(({ name }) => name === benchCase.workload);
    if (!workload) throw new RunError(`The run's file has no workload ${benchCase.workload}.`);
    const entrants: Entrant[] = [];
    for (const { side, site } of contenders) {
      const load = hashOf(side.name, workload.name, benchCase.rows, benchCase.checksums);
      try {
        const shared = side.ownData ? undefined : entrants[0]?.template;
        const loadOwn = (signal: AbortSignal): Promise<Template> =>
          ensureTemplate({ runId, loader: side, site, workload, benchCase, signal }, premises, host);
        // The base's load is trusted to end. A patched one may hang.
        if (!failedLoads.has(load)) {
          const template =
            shared ??
            (await (side.name === BASE ? loadOwn(host.signal) : withinTimeout(plan, host.signal, loadOwn)));
          entrants.push({ side, site, settings: settingsFor(benchCase, side), template });
        }
      } catch (error) {
        host.signal.throwIfAborted();
        failedLoads.add(load);
        const message = `"${side.name}" could not load ${workload.name}: ${messageOf(error)}`;
        await journal.save({ type: 'failure', caseId: benchCase.id, side: side.name, message });
      }
      if (entrants.length === 0) break;
    }
    const [base, ...others] = entrants;
    if (base && others.length > 0) heats.push({ benchCase, workload, base, others });
  }
  return heats;
}

export async function withinTimeout<T>(
  plan: Plan,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer.throwIfAborted();
  const seconds = plan.conditions.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const inner = new AbortController();
  const timer = setTimeout(
    () =>
      inner.abort(
        new RunError(
          `timed out after ${formatDuration(seconds)}. If it is slow rather than hung, raise --timeout.`,
        ),
      ),
    seconds * 1000,
  );
  const forward = (): void => inner.abort(outer.reason);
  outer.addEventListener('abort', forward);
  try {
    return await work(inner.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', forward);
  }
}

function settingsFor({ ioMethod, directIo, settings }: Case, side: BuiltSide): Settings {
  return {
    // A server from before asynchronous I/O is synchronous without being told, and refuses anything else.
    ...(side.hasIoMethod || ioMethod !== 'sync' ? { io_method: ioMethod } : {}),
    ...(directIo ? { debug_io_direct: 'data' } : {}),
    ...settings,
    ...side.settings,
  };
}
