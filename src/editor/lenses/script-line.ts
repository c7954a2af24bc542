/** Which SQL files get a lens, and where. */
import { attempt } from 'es-toolkit';
import { TIMED_LINE, TIMES_ITSELF } from '../../workload/markers';
import { parseWorkload } from '../../workload/parse';

/** It is read again at every edit. */
const LONGEST_READ = 100_000;

/** The first line that is timed, from 1. `file` is relative to the checkout, if it is in one. */
export function timedLineOf(file: string, text: string): number | undefined {
  // The tree's own tests explain and time things too, and any of its files may end in a query.
  const isOfTree = /^(src|contrib)\//.test(file);
  const isTest = /(^|\/)(src|contrib)\/.*\/sql\//.test(file);
  const marker = TIMED_LINE.exec(text) ?? (isTest ? null : TIMES_ITSELF.exec(text));
  if (marker) return text.slice(0, marker.index).split('\n').length;
  if (isOfTree || isTest || text.length > LONGEST_READ) return undefined;
  const [, workload] = attempt(() => parseWorkload({ name: 'script', path: file, text }));
  return workload ? (workload.measure[0]?.line ?? 1) : undefined;
}
