import path from 'node:path';
import { groupBy, unique } from '../model/collections';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { abridge, formatList } from '../model/format';
import type { Patch } from './patch-text';

export interface Series {
  patches: Patch[];
  baseCommit?: string;
  /** What was taken and left out. */
  notes: string[];
}

interface Member {
  patch: Patch;
  version: string;
  /** It stands at the end of the file's name, so it may count the file's own revisions, and not the series'. */
  isOwnVersion: boolean;
  number?: number;
  /** The name without number, version or suffix. */
  stem: string;
}

const OLDER = 'older version';

/** Picks the newest complete series out of what a folder, archive or mailbox holds. */
export function chooseSeries(source: string, found: Patch[], unreadable: string[] = []): Series {
  const leftOut = unreadable.map((name) => ({ name, reason: 'unreadable' }));
  const members: Member[] = [];
  for (const patch of found) {
    const reason = exclusionOf(patch);
    if (reason) leftOut.push({ name: patch.name, reason });
    else members.push(placeOf(patch));
  }
  const describeLeftOut = (): string[] =>
    [...groupBy(leftOut, ({ reason }) => reason)].map(
      ([reason, files]) => `Left out (${reason}): ${abridge(files.map(({ name }) => name))}.`,
    );
  const newest = versionsIn(found).at(-1);
  if (newest === undefined) {
    throw new InputError(
      [`${source} holds no patch. Name the patch files one by one.`, ...describeLeftOut()].join(' '),
    );
  }

  const current = members.filter((member) => isCurrent(member, members, newest, source));
  const numbered = current.filter(({ number }) => number !== undefined);
  const taken = (numbered.length > 0 ? numbered : current).sort((a, b) => (a.number ?? 0) - (b.number ?? 0));
  for (const member of members.filter((each) => !taken.includes(each))) {
    leftOut.push({
      name: member.patch.name,
      reason: current.includes(member) ? 'not numbered' : OLDER,
    });
  }
  checkOrder(source, taken);

  // An empty commit holds its place in the order, and nothing else.
  const patches = taken.map(({ patch }) => patch).filter(({ diff }) => diff);
  for (const { patch } of taken) if (!patch.diff) leftOut.push({ name: patch.name, reason: 'empty commit' });
  const covers = found.filter((patch) => !patch.diff && placeOf(patch).version === newest);
  const total = totalOf(patches[0]) ?? 0;
  return {
    patches,
    baseCommit: [...patches, ...covers].find((patch) => patch.baseCommit)?.baseCommit,
    notes: [
      `Took from ${source}: ${patches.map(({ name }) => name).join(', ')}.`,
      ...describeLeftOut(),
      ...(leftOut.some(({ reason }) => reason === OLDER)
        ? [
            `${source} holds ${formatList(versionsIn(found).map((version) => `v${version}`))}. To set each against the one before, use ${control('--versions')}.`,
          ]
        : []),
      ...(total > taken.length
        ? [`The subjects speak of ${total} patches, but ${taken.length} were found.`]
        : []),
    ],
  };
}

/** From the oldest. */
export function versionsIn(found: Patch[]): string[] {
  return unique(found.flatMap((patch) => (exclusionOf(patch) ? [] : placeOf(patch).version))).sort(byNumber);
}

/** The series as it stood when this version was the newest. */
export function seriesAt(version: string, source: string, found: Patch[]): Series {
  const series = chooseSeries(
    source,
    found.filter((patch) => byNumber(placeOf(patch).version, version) <= 0),
  );
  return { ...series, notes: [`Took as v${version}: ${series.patches.map(({ name }) => name).join(', ')}.`] };
}

/** A file is not old merely because another, of another number and name, has a higher version. */
function isCurrent(member: Member, members: Member[], newest: string, source: string): boolean {
  if (member.version === newest) return true;
  const isReplaced = ({ version, number, stem, isOwnVersion }: Member): boolean =>
    members.some(
      (other) =>
        byNumber(other.version, version) > 0 &&
        (number === undefined || other.number === undefined
          ? other.stem === stem
          : other.number === number || (!isOwnVersion && stem !== '' && other.stem === stem)),
    );
  if (isReplaced(member)) return false;

  const latest = members.filter(({ version }) => version === newest);
  const isNumbered = latest.some(({ number }) => number !== undefined);
  if (member.number === undefined && isNumbered) return true;
  const hasOwnVersions = [member, ...latest].some(({ isOwnVersion }) => isOwnVersion);
  const wasSentAgain = members.some((other) => other.version === member.version && isReplaced(other));
  const isNeededFirst = latest.some(({ number = 0 }) => number > (member.number ?? Infinity));
  if (hasOwnVersions && isNumbered && (!wasSentAgain || isNeededFirst)) return true;
  // A series that is sent again may have become shorter. Its subjects say how long it is.
  const total = totalOf(latest[0]?.patch);
  if (total === undefined ? wasSentAgain && !hasOwnVersions : (member.number ?? Infinity) > total) {
    return false;
  }
  throw new InputError(
    `In ${source}, ${member.patch.name} has a lower version than ${latest[0]?.patch.name}, but no newer file has its number or name. Remove it if it is out of date, or name the files one by one, in order.`,
  );
}

function totalOf(patch: Patch | undefined): number | undefined {
  const total = /\d+\/(\d+)/.exec(patch?.tag ?? '')?.[1];
  return total === undefined ? undefined : Number(total);
}

function exclusionOf(patch: Patch): string | undefined {
  const name = path.basename(patch.name);
  if (!(patch.diff || patch.isEmptyCommit) || name.startsWith('.')) return 'no diff';
  if (/^nocfbot|\.nocfbot$/i.test(name)) return 'marked nocfbot';
  return /\.txt$/i.test(name) ? 'a .txt file' : undefined;
}

/** The file's name says where it belongs; failing that, its subject does. */
function placeOf(patch: Patch): Member {
  const name = path.basename(patch.name);
  const version = /(?:^|[-_. ])v(\d+(?:\.\d+)*[a-z]?)(?=[-_. ]|$)/i;
  const inName = /^(?:v[\w.]+?[-_](?:\d{1,3}-)?)?(0\d{3})(?:[-_. ]|$)/i.exec(name);
  const number =
    inName ?? /(\d+)\/\d+/.exec(patch.tag ?? '') ?? /^(?:v[\d.]+[-_])?(\d{1,3})[-_. ]/i.exec(name);
  const folder = path.basename(path.dirname(patch.name));
  // What follows a patch's number is its subject, in which "UUID v7" is no version. One added at the end by hand is.
  const subject = patch.subject?.replace(/[^\w.]+/g, '-').toLowerCase();
  const inSubject = (word: string): boolean =>
    subject?.includes(word.replace(/^[-_. ]/, '').toLowerCase()) ?? false;
  const suffix = /[-_.]v[\d.]*\d(?=\.[a-z]|$)/i.exec(name)?.[0] ?? '';
  const label = number?.input === name ? number[0] + (inSubject(suffix) ? '' : suffix) : name;
  // A subject's version does not count for a numbered file: authors mix mails of several rounds into one series.
  const tag = /^0\d{3}/.test(name) ? '' : (patch.tag ?? '');
  const inTag = /(?:\b|_|patch|rfc)v\.?(\d+(?:\.\d+)*[a-z]?)(?![a-z\d])/i.exec(tag);
  const inLabel = version.exec(label);
  return {
    patch,
    version: (inLabel ?? inTag ?? version.exec(folder))?.[1] ?? '1',
    isOwnVersion: (inLabel?.index ?? 0) > 0,
    number: number ? Number(number[1]) : undefined,
    // A mail has no name. One without a number is the whole of its version.
    stem: /^(message \d+|attachment \d+|body)$/.test(name)
      ? ((number && subject) ?? '')
      : name
          .replace(/(\.[a-z]\w*)+$/i, '')
          .replace(version, '')
          .replace(/^[-_. \d]+/, ''),
  };
}

function checkOrder(source: string, taken: Member[]): void {
  const remedy = 'or name the files one by one, in order';
  const names = (members: Member[]): string => formatList(members.map(({ patch }) => patch.name));
  const pad = (number: number): string => String(number).padStart(4, '0');
  for (const [number, twins] of groupBy(taken, (member) => member.number)) {
    if (twins.length < 2) continue;
    const cause =
      number === undefined ? 'have no numbers to order them by' : `share the number ${pad(number)}`;
    throw new InputError(`In ${source}, ${names(twins)} ${cause}. Remove what does not belong, ${remedy}.`);
  }
  const first = taken[0]?.number === 0 ? 0 : 1;
  const gap = taken.findIndex(({ number }, index) => number !== undefined && number !== first + index);
  if (gap < 0) return;
  const neighbours = names(taken.slice(Math.max(0, gap - 1), gap + 1));
  throw new InputError(
    `In ${source}, patch ${pad(first + gap)} is missing ${gap === 0 ? 'before' : 'between'} ${neighbours}. Add it, ${remedy}.`,
  );
}

function byNumber(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
