import { AXIS_LIST } from '../model/axes';
import { groupBy } from '../model/collections';
import { messageOf, RunError } from '../model/errors';
import { BASE, currentFailures, unfinishedCases } from '../model/facts';
import type { Blame } from '../model/outcome';
import type { Case } from '../model/plan';
import type { Settings } from '../model/settings';
import { countLoads, dataKeyOf, loadsApart } from '../plan/loads';
import { blameOf } from '../postgres/faults';
import type { Installation } from '../postgres/installation';
import { completeSettings } from '../postgres/settings';
import type { Journal } from '../store/journal';
import { hashOf } from '../system/files';
import { moduleVariable, parseWorkload, workloadFor, type Workload } from '../workload/parse';
import { reproducerOf } from '../workload/reproducer';
import type { BuiltSide } from './builds';
import { ensureDataset, type Dataset, type Loader } from './datasets';

/** A side, ready for one case. */
export interface PreparedSide {
  side: BuiltSide;
  installation: Installation;
  /** All that its server is started with. */
  settings: Settings;
  dataset: Dataset;
  /** Runs the workload's setup on this side's build. */
  load(isSecond?: boolean): Promise<Dataset>;
}

export interface PreparedCase {
  benchCase: Case;
  workload: Workload;
  base: PreparedSide;
  others: PreparedSide[];
}

const USUAL_CONNECTIONS = 100;

/** Checks the settings and loads the data for each unfinished case, so that no mistake waits hours to be found. */
export async function prepareCases(
  sides: BuiltSide[],
  loader: Loader,
  journal: Journal,
): Promise<PreparedCase[]> {
  const { run } = journal;
  const { workArea, signal } = loader;
  const cases = unfinishedCases(run);
  const checked = [];
  // A side that failed in the search is not started again.
  const failed = currentFailures(run).map(({ side }) => side);
  for (const side of sides.filter(({ name }) => !failed.includes(name))) {
    const installation = await workArea.install(side.build.folder);
    const settingsByCase = new Map<Case, Settings>();
    for (const alike of groupBy(cases, (benchCase) => hashOf(settingsFor(benchCase, side))).values()) {
      const settings = await completeSettings(
        installation,
        settingsFor(alike[0] as Case, side),
        side.name,
        signal,
      );
      for (const benchCase of alike) settingsByCase.set(benchCase, settings);
    }
    checked.push({ side, installation, settingsByCase });
  }
  if (checked.length < 2) return [];

  const workloads = run.plan.workloads.map(parseWorkload);
  // Without a dataset for a load that failed.
  const loads = new Map<string, Dataset | undefined>();
  const total = countLoads({ ...run.plan, cases });
  const prepared: PreparedCase[] = [];
  for (const benchCase of cases) {
    const file = workloads.find(({ name }) => name === benchCase.workload);
    if (!file) throw new RunError(`The run's file has no workload ${benchCase.workload}.`);
    const workload = workloadFor(file, benchCase);
    const ready: PreparedSide[] = [];
    for (const { side, installation, settingsByCase } of checked) {
      const load = (isSecond?: boolean, place?: string): Promise<Dataset> =>
        ensureDataset({ ...loader, place }, side, workload, benchCase, isSecond);
      const key = hashOf(
        loadsApart(side, benchCase) ? side.name : BASE,
        workload.name,
        workload.setup,
        dataKeyOf(benchCase),
      );
      try {
        const place = total > 2 ? `${loads.size + 1} of ${Math.max(total, loads.size + 1)}` : undefined;
        if (!loads.has(key)) loads.set(key, await load(undefined, place));
      } catch (error) {
        signal.throwIfAborted();
        loads.set(key, undefined);
        const message = `"${side.name}" could not load ${workload.name}: ${messageOf(error)}`;
        const fault = faultIn(workload, benchCase, side, blameOf(error));
        await journal.save({ type: 'failure', caseId: benchCase.id, side: side.name, message, ...fault });
      }
      const dataset = loads.get(key);
      if (dataset) {
        ready.push({ side, installation, settings: settingsByCase.get(benchCase) ?? {}, dataset, load });
      }
      if (ready.length === 0) break;
    }
    const [base, ...others] = ready;
    if (base && others.length > 0) prepared.push({ benchCase, workload, base, others });
  }
  return prepared;
}

/** Setups that use outside files may have overwritten each other's, so each runs again when its turn comes. */
export async function reloadIfOverwritten(prepared: PreparedCase, all: PreparedCase[]): Promise<void> {
  const outside = all.filter(({ workload }) => workload.setup.usesOutside);
  const last = outside.at(outside.indexOf(prepared) - 1);
  if (!outside.includes(prepared) || last?.base.dataset === prepared.base.dataset) return;
  for (const each of [
    prepared.base,
    ...prepared.others.filter(({ side }) => loadsApart(side, prepared.benchCase)),
  ]) {
    Object.assign(each.dataset, await each.load());
  }
}

/** What the sections after @setup can refer to. */
export function variablesOf(
  { workload, benchCase }: PreparedCase,
  { dataset }: PreparedSide,
): Record<string, string> {
  return { ...dataset.session.variables, ...benchCase.variables, ...moduleVariable(workload) };
}

export function datasetsOf({ base, others }: PreparedCase): Dataset[] {
  return [...new Map([base, ...others].map(({ dataset }) => [dataset.entry, dataset])).values()];
}

export function settingsFor(benchCase: Case, side: BuiltSide): Settings {
  const { clients = 1, settings: given } = benchCase;
  const settings: Settings = {};
  if (clients > USUAL_CONNECTIONS / 2 && !given.max_connections) {
    settings.max_connections = String(clients + USUAL_CONNECTIONS);
  }
  for (const axis of AXIS_LIST) Object.assign(settings, axis.serverSettings?.(benchCase[axis.name]));
  // A server from before asynchronous I/O is synchronous without being told, and refuses anything else.
  if (!side.hasIoMethod && settings.io_method === 'sync') delete settings.io_method;
  return { ...settings, ...side.settings };
}

/** With the script that shows it. */
export function faultIn(
  workload: Workload,
  benchCase: Case,
  side: BuiltSide,
  blame?: Blame,
): (Blame & { reproducer: string }) | undefined {
  const settings = { ...benchCase.settings, ...side.settings };
  return blame && { ...blame, reproducer: reproducerOf(workload, benchCase, settings, blame.statement) };
}
