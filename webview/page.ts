import { h } from 'jsx-dom';
import { reachOf } from '../src/analysis/reach';
import { timelineSoFar } from '../src/analysis/timeline';
import { lastFact } from '../src/model/facts';
import { plural } from '../src/model/format';
import type { EditorMessage, PageMessage, Selection } from '../src/model/messages';
import type { Comparison, Result } from '../src/model/result';
import { FLATTERY, needsLatencyCurve, SIMULATION_CAVEAT } from '../src/report/disk';
import { worstSelection } from '../src/report/failed-cases';
import { noteLines, setupLines, sideLines, subjectOf } from '../src/report/setup';
import { summaryLines } from '../src/report/summary';
import { scalingText } from '../src/report/sustained';
import { samplingText } from '../src/report/wording';
import { bisectionParts } from './bisection';
import { plansOfCase } from './both-plans';
import { resetCharts } from './chart';
import { clientCurve, locks, waits } from './contention';
import { fitTables, section, type Child, type View } from './dom';
import { exploring, growth, script } from './explored';
import { failedRows, failures, faultScript } from './failures';
import { findings, headline, toolbar } from './header';
import { hunks } from './hunks';
import { breakdown, io, samples } from './measurements';
import { instructions, metrics, narrowing } from './metrics';
import { outcome } from './outcome';
import { overTime } from './over-time';
import { overview } from './overview';
import './page.css';
import { profiles } from './profiles';
import { changedPlans } from './query-plans';
import { latencyCurve, steps } from './trends';
import { variables } from './variables';

/** What VS Code keeps for us across a window reload. */
interface State {
  runId?: string;
}

declare const acquireVsCodeApi:
  | (() => {
      postMessage(message: PageMessage): void;
      setState(state: State): void;
    })
  | undefined;

const editor = typeof acquireVsCodeApi === 'function' ? acquireVsCodeApi() : undefined;
const progress = h('span', { role: 'status' });
let shown: Result | undefined;
let selection: Selection | undefined;
let scripts: View['scripts'] = {};
let selects = 0;

function draw(isAnotherRun = false): void {
  if (!shown) return;

  const view: View = {
    result: shown,
    scripts,
    select,
    send: editor && ((message) => editor.postMessage(message)),
  };
  const wanted = selection ?? worstSelection(shown);
  const chosen = shown.comparisons.find(
    ({ caseId, side }) => caseId === wanted.caseId && side === wanted.side,
  );
  const focused = document.activeElement?.id;
  const [pageTop, listTop] = isAnotherRun
    ? [0]
    : [window.scrollY, document.getElementById('overview')?.scrollTop];

  resetCharts();
  const [lead, parts] =
    shown.kind === 'bisection'
      ? [[], bisectionParts(view, shown)]
      : [
          [outcome(shown), failedRows(view, wanted)],
          chosen ? comparisonParts(view, chosen) : unmeasuredParts(view, wanted),
        ];
  document
    .querySelector('main')
    ?.replaceWith(h('main', {}, title(shown, lead, wanted), parts, setup(shown, chosen)));

  const list = document.getElementById('overview');
  if (list) {
    list.scrollTop =
      listTop ?? (list.querySelector<HTMLElement>('[aria-pressed=true]')?.offsetTop ?? 0) - 100;
  }
  if (focused && document.hasFocus()) document.getElementById(focused)?.focus({ preventScroll: true });
  window.scrollTo(0, pageTop);
  // A timer set in a frame's callback runs once that frame is painted.
  if (document.hidden) tellDrawn();
  else requestAnimationFrame(() => setTimeout(tellDrawn));
}

function tellDrawn(): void {
  performance.mark('drawn');
  editor?.postMessage({ type: 'drawn' });
}

function comparisonParts(view: View, chosen: Comparison): Child[] {
  const evidence = [faultScript(view, chosen) || script(view, chosen), findings(view, chosen)];
  return [
    headline(view, chosen),
    toolbar(view, chosen, chosen),
    // The rows that differ say more than the script that gives them.
    ...(chosen.isInvalid ? evidence.reverse() : evidence),
    failures(view),
    summary(view.result),
    growth(view, chosen),
    plansOfCase(chosen),
    variables(view, chosen),
    overview(view, chosen),
    changedPlans(view),
    metrics(chosen),
    overTime(chosen.series, chosen.side, scalingText(chosen)),
    clientCurve(view, chosen),
    locks(chosen),
    waits(chosen),
    narrowing(chosen),
    instructions(chosen),
    samples(view, chosen.caseId, chosen.side),
    io(chosen),
    breakdown(chosen),
    latencyCurve(view, chosen),
    steps(view, chosen),
    profiles(view, chosen),
    hunks(view, chosen),
  ];
}

/** For a case that has no pair of samples: it is yet to come, or it failed. */
function unmeasuredParts(view: View, chosen: Selection): Child[] {
  const { result } = view;
  const { cases, sides } = result.plan;
  const { caseId } = chosen;
  const side = sides.find(({ name }) => name === chosen.side) ?? sides[0];
  const failed = failures(view);
  const text =
    result.status === 'running'
      ? 'The result appears here after the first pair of samples.'
      : cases.length === 0 && result.status === 'complete'
        ? 'Nothing was found that deserves samples.'
        : 'No pair of samples was completed.';
  return [
    exploring(view) ?? (!failed && h('section', { class: 'headline' }, h('p', {}, text))),
    toolbar(view, chosen),
    faultScript(view, chosen),
    failed,
    summary(result),
    overview(view, undefined),
    changedPlans(view),
    overTime(timelineSoFar(result, caseId, [sides[0].name, side.name]), side.name),
    samples(view, caseId, side.name),
    (cases.length > 0 || result.status !== 'complete') &&
      hunks(view, { ...reachOf(result, caseId, side), caseId, side: side.name }),
  ];
}

function title(result: Result, lead: Child[], chosen?: Selection): HTMLElement {
  const { id, status, plan, samples: taken } = result;
  if (status !== 'running') progress.textContent = '';
  const why = status === 'interrupted' && lastFact(result, 'end')?.message;
  const line = `Run ${id}, ${status}, ${plural(taken.length, 'sample')}. `;
  return h(
    'header',
    {},
    h('h1', {}, subjectOf(plan, chosen?.side)),
    h('p', { class: 'muted', id: 'status' }, line, progress),
    why && h('p', { class: 'interruption' }, why),
    lead,
  );
}

function summary(result: Result): Child {
  // A case that crashed left no counts, so the very lines that it died in would pass for never run.
  const exercised = result.exercised.filter(
    ({ side }) => !result.failures.some((each) => each.side === side),
  );
  const lines = summaryLines({ ...result, exercised }).map(([label, text]) =>
    h('p', { class: 'summary' }, h('strong', {}, `${label}: `), text),
  );
  return lines.length > 0 && section('What was covered', ...lines);
}

function setup(result: Result, chosen?: Comparison): HTMLElement {
  const sampling = chosen ? [['This case', samplingText(chosen)]] : [];
  const caveat = needsLatencyCurve(result) ? [['Note', editor ? FLATTERY : SIMULATION_CAVEAT]] : [];
  const lines = [
    ...sideLines(result.plan),
    ...setupLines(result),
    ...sampling,
    ...noteLines(result),
    ...caveat,
  ];
  const terms = lines.map(([label, text]) => [h('dt', {}, label), h('dd', {}, text)]);
  return section('What was measured', h('dl', {}, terms));
}

function select({ caseId, side }: Selection): void {
  selection = { caseId, side };
  selects++;
  editor?.postMessage({ type: 'select', caseId, side });
  draw();
}

window.addEventListener('message', ({ data: message }: MessageEvent<EditorMessage>) => {
  if (!editor) return;
  if (message.type === 'progress') progress.textContent = message.text;
  if (message.type !== 'result') return;
  const isAnotherRun = shown?.id !== message.result.id;
  editor.setState({ runId: message.result.id });
  ({ result: shown, scripts } = message);
  // A message that crossed the user's choice on its way must not undo it.
  if (isAnotherRun || message.selects >= selects) selection = message.selection;
  draw(isAnotherRun);
});

// Charts are pixels, so they must be drawn again in a new theme's colours.
new MutationObserver(() => draw()).observe(document.body, {
  attributeFilter: ['class', 'data-vscode-theme-id'],
});
window.addEventListener('resize', fitTables);
window.matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => draw());

const embedded = document.getElementById('result')?.textContent;
if (embedded) shown = JSON.parse(embedded) as Result;
draw();
editor?.postMessage({ type: 'ready' });
