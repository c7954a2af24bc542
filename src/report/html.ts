import { pick } from 'es-toolkit';
import { historyOf } from '../analysis/history';
import type { Result } from '../model/result';
import { subjectOf } from './setup';

export interface PageAssets {
  script: string;
  style: string;
}

/** Without the metrics of single samples that the page does not show, which are most of a long run. */
export function forPage(result: Result): Result {
  const shown = ['caseId', 'side', 'pair', 'startedAt', 'repeats', 'elapsedMs', 'reads', 'ioTimeMs'] as const;
  const comparisons = result.comparisons.map((each) => ({
    ...each,
    history: historyOf(result, each),
  }));
  // A case with a whole pair has its series in its comparison.
  const facts = result.facts.filter(
    (fact) => fact.type !== 'series' || !comparisons.some(({ caseId }) => caseId === fact.caseId),
  );
  return { ...result, comparisons, facts, samples: result.samples.map((sample) => pick(sample, shown)) };
}

/** The result page with its script, style and data inside. The editor's panel gets its data by message. */
export function pageHtml({ script, style }: PageAssets, result?: Result): string {
  const nonce = crypto.randomUUID();
  const title = result ? `${subjectOf(result.plan)}: ${result.outcome}` : 'Patchbench';
  const data = result
    ? `<script type="application/json" id="result">${JSON.stringify(forPage(result)).replaceAll('<', '\\u003c')}</script>`
    : '';
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title.replace(/[&<]/g, (letter) => `&#${letter.charCodeAt(0)};`)}</title>
<style nonce="${nonce}">${style}</style>
</head>
<body>
<main></main>
${data}
<script nonce="${nonce}">${script}</script>
</body>
</html>
`;
}
