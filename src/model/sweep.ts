/** The settings of the patch's side, of which some may have several values. Each combination is then a side. */
import { combine } from './combinations';
import { formatSettings } from './format';
import type { Settings } from './settings';
import { joinList, splitList } from './values';

export type Sweep = Record<string, string[]>;

/** PostgreSQL's own settings whose one value has commas in it. */
const TAKES_LIST =
  /^(\w+_preload_libraries|search_path|temp_tablespaces|datestyle|debug_io_direct|wal_consistency_checking|synchronous_standby_names|synchronized_standby_slots|createrole_self_grant|restrict_nonsystem_relation_kind|log_connections|backtrace_functions|oauth_validator_libraries|plpgsql\.extra_(warnings|errors))$/;

export function readValues(name: string, text: string): string[] {
  return TAKES_LIST.test(name) || !text ? [text] : splitList(text);
}

export function writeValues(name: string, values: string[]): string {
  return `${name}=${TAKES_LIST.test(name) ? values.join() : joinList(values)}`;
}

export function sweptSides(sweep: Sweep): { name: string; settings: Settings }[] {
  return combine(Object.keys(sweep), (name) => sweep[name] ?? [], {}).map((settings) => ({
    name: formatSettings(settings).join().replace(/[/\\]/g, '_'),
    settings,
  }));
}

/** No side that is named on the command line has this sign in its name. */
export function isSwept({ name }: { name: string }): boolean {
  return name.includes('=');
}
