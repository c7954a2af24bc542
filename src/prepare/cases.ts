import type { Premises } from '../machine/work-area';
import { BASE, DEFAULT_TIMEOUT_SECONDS } from '../model/constants';
import { messageOf, RunError } from '../model/errors';
import { formatDuration } from '../model/format';
import type { Case, Plan, Settings } from '../model/plan';
import type { Site } from '../postgres/installation';
import { completeSettings } from '../postgres/settings';
import type { Host } from '../run/services';
import type { Journal } from '../store/store';
import { hashOf } from '../system/files';
import { parseWorkload, type Workload } from '../workload/parse';
import type { BuiltSide } from './builds';
import { ensureTemplate, type Template } from './datasets';

/** A side, ready for one case. */
export interface Entrant {
  side: BuiltSide;
  site: Site;
  settings: Settings;
  template: Template;
  /** Runs the workload's setup on this side's build. */
  load(isSecond?: boolean): Promise<Template>;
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
  const { plan } = journal.run;
  const contenders = [];
  for (const side of sides) {
    const site = await premises.siteFor(side.build.folder);
    const completed = new Map<string, Settings>();
    contenders.push({ side, site, completed });
    for (const settings of cases.map((benchCase) => settingsFor(benchCase, side))) {
      const key = hashOf(settings);
      if (!completed.has(key))
        completed.set(key, await completeSettings(site, settings, side.name, host.signal));
    }
  }

  const workloads = plan.workloads.map(parseWorkload);
  const failedLoads = new Set<string>();
  const loaded = new Map<string, Template>();
  const heats: Heat[] = [];
  for (const benchCase of cases) {
    const workload = workloads.find(({ name }) => name === benchCase.workload);
    if (!workload) throw new RunError(`The run's file has no workload ${benchCase.workload}.`);
    const entrants: Entrant[] = [];
    for (const { side, site, completed } of contenders) {
      const key = hashOf(side.name, workload.name, benchCase.rows, benchCase.checksums);
      const load = (isSecond?: boolean): Promise<Template> => {
        const work = (signal: AbortSignal): Promise<Template> =>
          ensureTemplate({ isSecond, loader: side, site, workload, benchCase, signal }, premises, host);
        // The base's load is trusted to end. A patched one may hang.
        return side.name === BASE ? work(host.signal) : withinTimeout(plan, host.signal, work);
      };
      try {
        if (!failedLoads.has(key)) {
          const template =
            (side.ownData ? undefined : entrants[0]?.template) ?? loaded.get(key) ?? (await load());
          loaded.set(key, template);
          const settings = completed.get(hashOf(settingsFor(benchCase, side))) ?? {};
          entrants.push({ side, site, settings, template, load });
        }
      } catch (error) {
        host.signal.throwIfAborted();
        failedLoads.add(key);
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

/** Setups that use outside files may have overwritten each other's, so each runs again when its turn comes. */
export async function reloadIfOverwritten(heat: Heat, heats: Heat[]): Promise<void> {
  const outside = heats.filter(({ workload }) => workload.setup.usesOutside);
  const last = outside.at(outside.indexOf(heat) - 1);
  if (!outside.includes(heat) || last?.base.template === heat.base.template) return;
  for (const entrant of [heat.base, ...heat.others.filter(({ side }) => side.ownData)]) {
    Object.assign(entrant.template, await entrant.load());
  }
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
