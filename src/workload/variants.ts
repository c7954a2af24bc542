/** A workload with one thing changed, as a file that runs by itself. */
import { parseWorkload, type Workload } from './parse';

/** `marker` is as in the file, such as "size small". It replaces the marker that says the same thing. */
export function withMarker(workload: Workload, marker: string): Workload {
  const subject = /^set \w+|^\w+/.exec(marker)?.[0].replace(' ', '\\s+');
  const earlier = new RegExp(`^[ \\t]*--\\s*@${subject}\\b.*`, 'gim');
  const line = `-- @${marker}`;
  const { text } = workload;
  // At the end, so that errors still name the lines of the original.
  return withText(
    workload,
    earlier.test(text) ? text.replace(earlier, () => line) : `${text.trimEnd()}\n${line}\n`,
  );
}

function withText(workload: Workload, text: string): Workload {
  return parseWorkload({ ...workload, text });
}
