import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { recipeOf } from '../model/recipe';
import type { Result } from '../model/result';
import { csvReport } from '../report/csv';
import { detailsReport } from '../report/details';
import { pageHtml, type PageAssets } from '../report/html';
import { markdownReport } from '../report/markdown';
import { published } from '../report/published';
import { replyReport } from '../report/reply';
import { seriesCsv } from '../report/series-csv';
import { findHome, packageFile } from '../system/paths';
import { forExport } from './for-export';
import { scriptOf } from './script';
import { notChosenYet } from './store';

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Any report may end up on a public list. */
function exported<T>(render: (result: Result) => T): (result: Result) => T {
  return (result) => render(forExport(result, [homedir(), findHome().cache]));
}

function chosen(result: Result): Result {
  if (result.plan.cases.length > 0) return result;
  throw notChosenYet(result);
}

export const FORMATS = {
  text: { extension: 'txt', purpose: 'for mail', render: exported(replyReport) },
  details: {
    extension: 'txt',
    purpose: 'each comparison in full, as plain text',
    render: exported(detailsReport),
  },
  json: {
    extension: 'json',
    purpose: 'the whole run, for import or merge',
    render: exported((result) => asJson(published(result))),
  },
  markdown: { extension: 'md', purpose: 'with every metric', render: exported(markdownReport) },
  csv: { extension: 'csv', purpose: 'a row for each comparison', render: exported(csvReport) },
  series: {
    extension: 'series.csv',
    purpose: 'a row for each second of a sustained run',
    render: exported(seriesCsv),
  },
  html: {
    extension: 'html',
    purpose: 'the result page, in one file',
    render: exported(async (result) => pageHtml(await readPageAssets(), result)),
  },
  sql: {
    extension: 'sql',
    purpose: 'the failure or the worst case, for psql',
    render: (result: Result) => scriptOf(chosen(result)),
  },
  recipe: {
    extension: 'recipe.json',
    purpose: 'for someone else to repeat the run',
    render: (result: Result) => asJson(recipeOf(chosen(result).plan)),
  },
};
export type Format = keyof typeof FORMATS;

export async function readPageAssets(): Promise<PageAssets> {
  const read = (name: string): Promise<string> => readFile(packageFile('dist', name), 'utf8');
  return { script: await read('page.js'), style: await read('page.css') };
}
