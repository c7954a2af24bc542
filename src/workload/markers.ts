interface Marker {
  /** A header is one line. A section runs to the next, and a workload needs a timed one. */
  kind: 'header' | 'section' | 'timed';
  takes?: string;
  about: string;
}

const marker =
  (kind: Marker['kind']) =>
  (about: string, takes?: string): Marker => ({ kind, about, takes });
const [header, section, timed] = [marker('header'), marker('section'), marker('timed')];

export const MARKERS: Record<string, Marker> = {
  title: header('A line for lists.', 'TEXT'),
  reaches: header('C functions that it runs. This is a hint, for lenses and for the search.', 'LIST'),
  kind: header('io, the default, is measured cold on a delayed disk, and cpu warm and buffered.', 'io|cpu'),
  set: header(
    "A server setting, for the load and for all sides. The run's own setting overrides it for the samples, but not for the load.",
    'NAME=VALUE',
  ),
  repeat: header('Executions of @measure in one sample. Figures are for one execution.', 'N'),
  settle: header('A step that seems to read is executed once beforehand, even if that writes hint bits.'),
  size: header('Its size, unless the run gives one.', 'SIZE'),
  clients: header("pgbench's clients, unless the run gives them.", 'LIST'),
  duration: header('It is sustained for this long, unless the run gives a time.', 'TIME'),
  aged: header('Its data is aged.'),
  vary: header('A variable, as an axis. Data is loaded anew only if @setup refers to it.', 'NAME=LIST'),
  hunt: header(
    'Other values for the explorer to try. A \\set above @setup gives the usual one.',
    'NAME=LIST',
  ),
  module: header("A C file to build against each side, named from the workload's folder.", 'FILE.c'),
  standby: header('Each side has a standby.'),
  database: header(
    "The measured sessions' database, in place of bench. It is created unless @setup does so.",
    'NAME',
  ),
  from: header('The test that it was made from.', 'FILE:LINE'),
  setup: section(
    'Run once, by psql, with random() seeded. The result is cached, unless it uses files, programs or servers outside its cluster. The load fails if a statement or a shell command does.',
  ),
  background: section(
    'Up to 5,000 other sessions, for which max_connections is raised. One above @before begins before it, and one below it after.',
    '[sessions=N] [loop]',
  ),
  before: section('Untimed, before each sample, in the measured session.'),
  measure: timed('Timed: statements, which are sent one by one. COPY may use STDIN and STDOUT.', '[NAME]'),
  pgbench: timed('Timed: a pgbench script.', '[OPTION...]'),
  shell: timed('Timed: a bash script.'),
  replay: timed("Timed: a standby's recovery of what the SQL writes."),
  metric: section(
    'Untimed, after each sample: a query for one number, zero or more, that is judged like any metric. The last word says which way is better. No other side works meanwhile, so it may time something itself.',
    'NAME lower|higher',
  ),
  proof: section(
    "Untimed, once, on the base, after @check. Each value that it returns must be true, or the case fails with that column's name. :blocks is what the measured step read or hit, :wal and :temp are the bytes that it wrote, and :'plan' has its plans' nodes.",
  ),
  check: section(
    'Untimed, after each sample, in the measured session. Its rows must be the same on every side, in any order.',
  ),
};

export const PGBENCH_OPTIONS = {
  'transactions=N': 'For each client.',
  'time=SECONDS': 'In place of transactions.',
  'rate=N': 'Transactions a second.',
  'protocol=NAME': 'simple, extended or prepared.',
  'builtin=NAME': 'tpcb-like, simple-update or select-only, in place of a script.',
  reconnect: 'A new connection for each transaction, which is timed with it.',
  'weight=N': 'For each of several sections, which make one mix.',
};

const namesOf = (...kinds: Marker['kind'][]): string[] =>
  Object.entries(MARKERS).flatMap(([name, { kind }]) => (kinds.includes(kind) ? name : []));

export const TIMED = namesOf('timed');
export const SECTIONS = namesOf('section', 'timed');
export const HEADERS = namesOf('header');

/** Finds the line that makes a file a workload, without parsing it. */
export const TIMED_LINE = new RegExp(String.raw`^[ \t]*--\s*@(${TIMED.join('|')})\b`, 'im');

/** The same for a script without markers, as far as one line can tell. */
export const TIMES_ITSELF =
  /^[ \t]*(.{0,80}=[*!]?[#>] )?(\\timing|explain\s*(\([\w\s,]{0,200}?)?\banaly[sz]e|Time: \d+)\b/im;
