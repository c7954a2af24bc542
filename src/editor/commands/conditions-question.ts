/** Asks for the values of each axis, and says as they are ticked how many cases they make. */
import { debounce, isEqual, uniqBy } from 'es-toolkit';
import * as vscode from 'vscode';
import { AXIS_LIST } from '../../model/axes';
import { groupBy, unique } from '../../model/collections';
import { messageOf } from '../../model/errors';
import { abridge, plural } from '../../model/format';
import type { Case, Plan } from '../../model/plan';
import type { Request } from '../../model/request';
import { planRun } from '../../plan/plan';
import { plainLabel } from '../log';
import { answerOf, createPick, type Answer, type Heading } from './steps';

type Item = vscode.QuickPickItem & { optionName?: string; value?: unknown };

const PROFILE: Item = { label: 'Profile both sides with perf' };
const EACH_COMMIT: Item = { label: 'Measure each commit of the series' };
const VERSIONS: Item = { label: 'Measure each version that the files hold' };
const HUNT: Item = { label: 'Hunt: explore for the whole time limit, 30 minutes by default' };
const COMMON: Item = { label: 'Put another patch on every side, the base too…' };

/** `toggled` has what the user has ticked or unticked, by its label, and is kept for when they come back. */
export async function askConditions(
  request: Request,
  heading: Heading,
  toggled: Map<string, boolean>,
): Promise<Answer<Request>> {
  const { plan } = await planRun(request);
  const extras = [PROFILE, EACH_COMMIT, ...(request.patches ? [VERSIONS] : []), HUNT, COMMON];
  const items = [...axisItems(plan), separator('Also'), ...extras];
  const pick = Object.assign(createPick<Item>(heading), {
    items,
    canSelectMany: true,
    placeholder: describe(plan),
  });
  pick.selectedItems = items.filter(({ label, picked }) => toggled.get(label) ?? picked);

  const answered = (): Request => withChoices(request, items, pick.selectedItems);
  let described = withChoices(
    request,
    items,
    items.filter(({ picked }) => picked),
  );
  const describeAgain = debounce(async () => {
    if (isEqual(described, answered())) return;
    const asked = (described = answered());
    const text = await planRun(asked).then((planned) => describe(planned.plan), messageOf);
    if (asked === described) pick.placeholder = text;
  }, 200);
  pick.onDidChangeSelection(() => describeAgain());
  describeAgain();
  const answer = await answerOf(pick, async () => {
    const [chosen, wantsCommon] = [answered(), pick.selectedItems.includes(COMMON)];
    // So that what is refused can be changed here.
    if (pick.selectedItems.some(({ picked }) => !picked)) await planRun(chosen);
    return { chosen, wantsCommon };
  });
  describeAgain.cancel();
  for (const item of items) {
    const isTicked = pick.selectedItems.includes(item);
    if (isTicked === !!item.picked) toggled.delete(item.label);
    else toggled.set(item.label, isTicked);
  }
  if (typeof answer !== 'object') return answer;
  if (!answer.wantsCommon) return answer.chosen;
  const files = await vscode.window.showOpenDialog({
    title: 'The patch for every side',
    canSelectMany: true,
  });
  return files && { ...answer.chosen, commonPatches: files.map(({ fsPath }) => fsPath) };
}

function describe({ cases, workloads }: Plan): string {
  const names = workloads.map(({ name }) => name);
  return `${plural(cases.length, 'case')} of ${abridge(names, 3)}`;
}

function separator(label: string): Item {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

/** Where the defaults differ between workloads, or come as two sets, nothing is ticked, since their union is not what would be measured. */
function axisItems({ cases, conditions }: Plan): Item[] {
  const setOf = ({ workload, diskProfile }: Case): string =>
    `${workload} ${!conditions.diskProfiles && !!diskProfile}`;
  return AXIS_LIST.flatMap((axis) => {
    const { name, optionName, question } = axis;
    // Only a pgbench load has clients, and only that can be sustained.
    if (!question || (name === 'durationSeconds' && cases.some(({ clients }) => !clients))) return [];
    // A case may lack a value, and few axes have a word for that.
    const valuesOf = (some: Case[]): unknown[] =>
      some
        .map((each) => each[name])
        .filter((value) => value !== undefined || question.offered.includes(value));
    const labelOf = (value: unknown): string => plainLabel(question.label?.(value) ?? String(value));
    const [usual = [], ...others] = [...groupBy(cases, setOf).values()].map((own) =>
      unique(valuesOf(own).map(labelOf)),
    );
    const isShared = others.every((each) => isEqual(each, usual));
    const offered = uniqBy([...question.offered, ...valuesOf(cases)], labelOf);
    return [
      separator(question.heading + (isShared ? '' : ': with none, the usual')),
      ...offered.map((value) => ({
        label: labelOf(value),
        picked: isShared && usual.includes(labelOf(value)),
        optionName,
        value: axis.alone(value),
      })),
    ];
  });
}

function withChoices(request: Request, items: Item[], chosen: readonly Item[]): Request {
  const conditions = { ...request.conditions, profile: chosen.includes(PROFILE) || undefined };
  for (const [optionName, offered] of groupBy(items, (item) => item.optionName ?? '')) {
    const ticked = offered.filter((item) => chosen.includes(item));
    const isUntouched = offered.every((item) => !!item.picked === chosen.includes(item));
    if (optionName && ticked.length > 0 && !isUntouched) {
      Object.assign(conditions, { [optionName]: ticked.flatMap(({ value }) => value) });
    }
  }
  return {
    ...request,
    conditions,
    eachCommit: chosen.includes(EACH_COMMIT),
    versions: chosen.includes(VERSIONS) || undefined,
    hunt: chosen.includes(HUNT),
  };
}
