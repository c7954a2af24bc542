/** The rows of a sweep, worst first: as a table for mail, and as a page that needs no script. */
import { escape, sortBy } from 'es-toolkit';
import { groupBy } from '../model/collections';
import { OBSTACLES, type Row } from '../model/commitfest';
import { joinBlocks, verbatim, WIDTH, wrap } from './plain-text';

const GRAVE = ['crashes', 'wrong-results', 'slower', 'trade-off'];
const ORDER = [...GRAVE, ...OBSTACLES.slice(0, 3), 'unknown', 'faster', 'no-change', ...OBSTACLES.slice(3)];
const OUTCOME_WIDTH = 18;

export function worstRowsFirst(rows: Row[]): Row[] {
  const rank = ({ outcome }: Row): number => ORDER.indexOf(outcome === 'trade-off' ? 'slower' : outcome);
  return sortBy(rows, [rank, ({ loss = 0 }) => -loss, 'entry']);
}

function tally(rows: Row[]): string {
  const counts = [...groupBy(rows, ({ outcome }) => outcome)].map(
    ([outcome, own]) => `${own.length} ${outcome}`,
  );
  return `${rows.length} ${rows.length === 1 ? 'entry' : 'entries'}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.`;
}

function titleOf({ subject }: Row): string {
  return subject.replace(/^\[CF [\d/]+\] /, '');
}

const SECOND_RUN = 'Each loss was found by two runs.';

export function sweepText(unsorted: Row[]): string {
  const rows = worstRowsFirst(unsorted);
  const line = (entry: string, outcome: string, title: string): string =>
    verbatim(`${entry.padStart(5)}  ${outcome.padEnd(OUTCOME_WIDTH)}  ${title}`.slice(0, WIDTH));
  const explained = rows.filter(({ outcome }) => ORDER.indexOf(outcome) < ORDER.indexOf('unknown'));
  return joinBlocks([
    wrap(`${tally(rows)}${rows.some(({ loss }) => loss) ? ` ${SECOND_RUN}` : ''}`, '', ''),
    [
      line('entry', 'outcome', 'title'),
      ...rows.map((row) => line(String(row.entry), row.outcome, titleOf(row))),
    ],
    ...explained.flatMap(({ entry, reason, reproducer, runIds: [id] }) => [
      wrap(`${entry}: ${reason}${id ? ` (run ${id})` : ''}`),
      reproducer
        ?.trimEnd()
        .split('\n')
        .map((each) => verbatim(`  ${each}`)) ?? [],
    ]),
  ]);
}

const STYLE = `:root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif }
body { max-width: 1000px; margin: 0 auto; padding: 8px 16px; overflow-wrap: anywhere }
table { width: 100%; border-collapse: collapse }
th, td { padding: 6px 12px 6px 0; border-top: 1px solid #8886; text-align: left; vertical-align: top }
th, .outcome { white-space: nowrap }
.grave .outcome { color: #e5484d; font-weight: 600 }
p { margin: 2px 0 }
small { opacity: 0.75 }
pre { margin: 4px 0; padding: 8px; border: 1px solid #8886; white-space: pre-wrap }
summary { cursor: pointer }
@media (max-width: 500px) { tr, th, td { display: block; border: 0; padding: 0 } tr { padding: 6px 0; border-top: 1px solid #8886 } thead { display: none } }`;

export function sweepPage(unsorted: Row[]): string {
  const rows = worstRowsFirst(unsorted);
  const body = rows.map((row) => {
    const { entry, outcome, reason, reproducer, runIds, base, reviewedAt } = row;
    const facts = [
      reviewedAt.slice(0, 10),
      base && `base ${base.slice(0, 10)}`,
      ...runIds.map((id) => `run ${id}`),
    ];
    return `<tr${GRAVE.includes(outcome) ? ' class="grave"' : ''}>
<th scope="row"><a href="https://commitfest.postgresql.org/patch/${entry}/">${entry}</a></th>
<td class="outcome">${outcome}</td>
<td><strong>${escape(titleOf(row))}</strong><p>${escape(reason)}</p>
${reproducer ? `<details><summary>A psql script that shows it</summary><pre>${escape(reproducer)}</pre></details>` : ''}
<small>${escape(facts.filter(Boolean).join(', '))}</small></td>
</tr>`;
  });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Patchbench: a sweep of CommitFest entries</title>
<style>${STYLE}</style>
<h1>CommitFest entries, worst first</h1>
<p>${tally(rows)} ${SECOND_RUN}</p>
<table>
<thead><tr><th>Entry</th><th>Outcome</th><th>What was found</th></tr></thead>
${body.join('\n')}
</table>
</html>
`;
}
