/** Queries on the awkward tables. Each shows its values, and gives the same rows on every correct server. */
import { range } from 'es-toolkit';
import { asking } from '../audit/audits';
import { quoted } from '../edits';
import type { Priors } from '../priors';
import { mentions, type Script } from '../script';
import type { Column, Table } from '../tables';
import { off, PARALLEL, setting } from '../vary/settings';
import { ORDERS } from './awkward-tables';
import type { Chooser } from './chooser';

/** In all of these, A and B are columns, and V and W are values of theirs. Z is what is equal to A, in another form. */
const CONDITIONS = [
  'A = V',
  'A >= V',
  'A < V',
  'A <> V',
  'A BETWEEN V AND V',
  'A IS NULL',
  'A IS NOT NULL',
  'A IN (V, V, V)',
  'A IN (V, V, V, V, V, V, V, V, V, NULL)',
  '(A NOT IN (V, V, V, V, V, V, V, V, V, NULL)) IS NULL',
  'A NOT IN (V, V, V, V, V, V, V, V, V, V)',
  'A = ANY (ARRAY(SELECT A FROM u WHERE id % 7 = 0))',
  'A = ANY (ARRAY(SELECT Z FROM u r WHERE id % 7 = 0))',
  'A < ANY (ARRAY(SELECT A FROM u WHERE id % 97 = 0))',
  'A = V AND B = W',
  'A > V AND B <= W',
  'A >= V AND A > V AND A < V',
  'A IN (V, V, V) AND B IN (W, W, W)',
  'A IS NULL AND B > W',
  'A = V OR B = W OR B IS NULL',
  '(A, B) > (V, W)',
  '(A, B) <= (V, W)',
  'A IS DISTINCT FROM V',
  'A >= V AND B = W',
  'A IN (V, V, V) AND B >= W',
  'A IN (V, V, V) AND A > V',
  'A = V OR A = V OR A = V',
  'NOT (A < V OR B = W)',
  'greatest(A, V) = least(A, V)',
  "A::text LIKE '1%'",
];

const JOINS = ['JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'];
/** The two sides of a join, and what it goes by. */
const SIDES = [
  't l # u r',
  't l # t r',
  '(SELECT * FROM t WHERE id % 200 = 1) l # u r',
  'u l # (SELECT * FROM t WHERE ?) r',
];
const LINKS = [
  'l.id = r.id + 2',
  'l.A = r.A',
  'l.A = Z',
  'l.A = r.A AND l.B = r.B',
  'l.A = r.A AND l.id % 7 < r.id % 3',
];

const AGGREGATES = [
  'count(*), count(B), sum(id)',
  'max(B::text), avg(a), bit_xor(a)',
  'count(DISTINCT B), sum(DISTINCT a)',
  'array_agg(DISTINCT B ORDER BY B^)',
  'jsonb_object_agg(DISTINCT coalesce(B::text, id::text), id % 2 ORDER BY coalesce(B::text, id::text)^, id % 2)',
  'array_agg(id ORDER BY B^, id)',
  "string_agg(B::text, ',' ORDER BY id), count(*) FILTER (WHERE ?)",
  'percentile_disc(0.3) WITHIN GROUP (ORDER BY B^), mode() WITHIN GROUP (ORDER BY a)',
  'sum(a::numeric), var_pop(a), jsonb_agg(B ORDER BY id)',
];
const GROUPINGS = ['A', 'A, B', 'ROLLUP (A, B)', 'GROUPING SETS (A, B, ())', 'CUBE (A, id % 3)'];

/** A function of a frame that ends among equal rows must not tell those apart. */
const WINDOWS = [
  'rank() OVER (ORDER BY A), dense_rank() OVER (PARTITION BY B ORDER BY A DESC)',
  'percent_rank() OVER w, cume_dist() OVER w FROM t WINDOW w AS (PARTITION BY id % 2 ORDER BY A)',
  'lag(B, 3) OVER w, lead(B) OVER w, ntile(7) OVER w FROM t WINDOW w AS (PARTITION BY A ORDER BY id)',
  'first_value(B) OVER w, nth_value(B, 3) OVER w, last_value(B) OVER w FROM t WINDOW w AS (ORDER BY A, id ROWS @)',
  'sum(a) OVER w, count(B) OVER w, avg(a::numeric) OVER w FROM t WINDOW w AS (PARTITION BY id / 300 ORDER BY A, id ROWS @)',
  'sum(id) OVER w, count(B) OVER w FROM t WINDOW w AS (PARTITION BY id / 100 ORDER BY A^ GROUPS @)',
  'sum(id) OVER w, min(id) OVER w FROM t WINDOW w AS (PARTITION BY id / 100 ORDER BY a^ RANGE @)',
];
/** The executor may stop where the condition can hold no more. */
const RANKED = [
  'row_number() OVER (PARTITION BY A ORDER BY id)',
  'rank() OVER (PARTITION BY A ORDER BY B^)',
  'count(B) OVER (ORDER BY A^)',
].map((call) => `SELECT * FROM (SELECT id, ${call} AS n, sum(id) OVER (PARTITION BY B) FROM t) s WHERE n @`);
const FRAMES = [
  '3 PRECEDING',
  'BETWEEN 5 PRECEDING AND 2 PRECEDING',
  'BETWEEN 1 FOLLOWING AND 4 FOLLOWING',
  'BETWEEN CURRENT ROW AND 9 FOLLOWING',
  'BETWEEN 2 PRECEDING AND 2 FOLLOWING',
].flatMap((frame) =>
  ['', '', ' EXCLUDE CURRENT ROW', ' EXCLUDE GROUP', ' EXCLUDE TIES'].map((end) => frame + end),
);

/** By type. Any other is made anew from its text, and so is not toasted. */
const TWINS: Record<string, string[]> = {
  smallint: ['r.A::int', 'r.A::bigint'],
  integer: ['r.A::bigint'],
  numeric: ['r.A * 1.000'],
  real: ['r.A::float8', '-(0::real - r.A)'],
  'double precision': ['-(0 - r.A)'],
  interval: ['justify_hours(r.A)', 'justify_days(r.A)'],
  'character(30)': ['rtrim(r.A)::bpchar'],
};

const SET_OPERATIONS = ['UNION', 'INTERSECT', 'INTERSECT ALL', 'EXCEPT', 'EXCEPT ALL'];

const inOrder = (list: string, rest: string): string =>
  `SELECT md5(array_agg(s)::text) FROM (SELECT ${list} FROM ${rest}) s`;

/** In these, ? is a condition and ^ a direction. */
const QUESTIONS: [string, RegExp, (chooser: Chooser) => string][] = [
  [
    'rows',
    /heap|tuple|toast|slot/i,
    ({ choose }) =>
      choose(['SELECT * FROM t', 'SELECT * FROM t WHERE ?', 'SELECT B FROM t WHERE ?', 'SELECT * FROM u']),
  ],
  [
    'search',
    /scan|index|btree|_bt_|bitmap|tbm_|prun|expr|qual/i,
    ({ choose }) =>
      choose([
        'SELECT id FROM t WHERE ?',
        'SELECT A, B FROM t WHERE ?',
        'SELECT id, ? FROM t',
        'SELECT id FROM t WHERE (?) AND (?)',
      ]),
  ],
  [
    'order',
    /sort|tape|limit|order|direction|backward|merge/i,
    ({ choose }) =>
      choose([
        inOrder('A', 't ORDER BY A^'),
        inOrder('A, B', 't WHERE ? ORDER BY A^, B^'),
        inOrder('A, B', 't ORDER BY A^, B^ LIMIT 70 OFFSET 9'),
        inOrder('*', 't ORDER BY A^, id'),
        'SELECT id FROM t ORDER BY A^ FETCH FIRST 50 ROWS WITH TIES',
        'SELECT DISTINCT ON (A) A, id FROM t ORDER BY A^, B^, id',
        'SELECT min(A), max(A) FROM t WHERE ?',
        inOrder('A', 't UNION ALL SELECT A FROM u ORDER BY 1^ LIMIT 500'),
      ]),
  ],
  [
    'join',
    /join|hash|outer|inner|memoize|material/i,
    ({ choose }) =>
      `SELECT l.id, r.id, ${choose(['l.B', 'r.B', '0'])} FROM ${choose(SIDES).replace('#', choose(JOINS))} ON ${choose(LINKS)}`,
  ],
  [
    'subquery',
    /subplan|sublink|semi|anti|param|cte|recursive|memoize|tuplestore/i,
    ({ choose }) =>
      choose([
        `SELECT id FROM t l WHERE EXISTS (SELECT FROM u r WHERE ${choose(LINKS)})`,
        `SELECT id FROM u l WHERE NOT EXISTS (SELECT FROM t r WHERE ${choose(LINKS)})`,
        'SELECT id, A IN (SELECT A FROM t WHERE id % 50 = 1) FROM u',
        'SELECT id, (A, B) NOT IN (SELECT A, B FROM t WHERE id % 50 = 1) FROM u',
        'SELECT id, s.* FROM u l, LATERAL (SELECT count(*), max(r.id) FROM t r WHERE r.A = l.A) s WHERE id % 60 = 0',
        'WITH w AS MATERIALIZED (SELECT * FROM t) SELECT l.id, r.B FROM w l JOIN w r ON l.id = r.id + 3',
        'WITH RECURSIVE w AS (SELECT id, A AS v FROM t WHERE id < 200 UNION SELECT t.id, t.A FROM w JOIN t ON t.id = w.id * 2) SELECT * FROM w',
      ]),
  ],
  [
    'groups',
    /agg|group|trans|distinct|unique/i,
    ({ choose }) =>
      choose([
        `SELECT A, ${choose(AGGREGATES)} FROM t GROUP BY ${choose(GROUPINGS)}`,
        `SELECT ${choose(AGGREGATES)} FROM t`,
        'SELECT DISTINCT A, B FROM t',
        'SELECT count(*), sum(id) FROM (SELECT id, A AS v FROM t UNION ALL SELECT id, Z FROM u r) s GROUP BY v',
      ]),
  ],
  [
    'window',
    /window|frame|peer|tuplestore/i,
    ({ choose, pick, chance }) => {
      if (chance(0.2)) return choose(RANKED).replace('@', pick(['<= 3', '= 2', '< 40', '> 5']));
      const list = choose(WINDOWS).replace('@', pick(FRAMES));
      return `SELECT id, ${list}${list.includes(' FROM ') ? '' : ' FROM t'}`;
    },
  ],
  [
    'containers',
    /record|composite|rowtype|array|json/i,
    ({ choose }) =>
      choose([
        'SELECT DISTINCT v FROM (SELECT ROW(A, B) AS v FROM t OFFSET 0) s',
        inOrder('v', '(SELECT ROW(A, B) AS v FROM t OFFSET 0) s ORDER BY v^'),
        'SELECT DISTINCT ARRAY[A, V] FROM t',
        'SELECT (jsonb_populate_record(NULL::t, to_jsonb(t.*))).A, (ROW(t.*)::text::t).B, row_to_json(t.*) FROM t',
        'SELECT v[2:7], v || v[3:], array_position(v, NULL), unnest(v[:2]) FROM (SELECT array_agg(A::text ORDER BY id) AS v FROM t GROUP BY id / 19) s',
      ]),
  ],
  [
    'sets',
    /setop|union|append/i,
    ({ choose }) => `SELECT A, B FROM u ${choose(SET_OPERATIONS)} SELECT A, B FROM t WHERE id % 5 > 0`,
  ],
];

/** These fetch each row of a query twice, whatever their order. */
const THERE_AND_BACK = ['MOVE 500', 'MOVE BACKWARD 300', 'MOVE ALL', 'FETCH BACKWARD ALL', 'FETCH ALL'];
const IN_ONE_ORDER = [
  'SELECT id, A FROM t ORDER BY A^, id',
  'SELECT id FROM t WHERE ? ORDER BY id^',
  'SELECT id, A FROM t ORDER BY id LIMIT 170 OFFSET 20',
];

function someMove({ pick }: Chooser): string {
  const way = pick(['ABSOLUTE #', 'ABSOLUTE #', 'RELATIVE #', 'FORWARD #', 'ALL', 'BACKWARD ALL', 'LAST']);
  const count = pick([1, 1, -1]) * pick([0, 1, 2, 30, 160, 800, 2500]);
  return `${pick(['MOVE', 'FETCH', 'FETCH'])} ${way.replace('#', String(count))}`;
}

const plainly = (sql: string): string => sql;
/** Each time with a parameter that it does not depend on. */
const again = (sql: string): string =>
  `SELECT (SELECT sum(hashtext(ROW(once.*)::text) % i) FROM (${sql} OFFSET 0) once) FROM generate_series(7, 9) i`;
/** Wider than any that a table would hand over, which toasts them. */
const widened = (sql: string): string =>
  `WITH t AS MATERIALIZED (SELECT id, a, rpad(b, id::int % 9 * 9000, 'x') AS b, c, d FROM t WHERE id % 60 = 1) SELECT * FROM (${sql}) wide`;
const WAYS: [string, RegExp, (sql: string) => string][] = [
  ['plainly', /$^/, plainly],
  ['again and again', /rescan|chgParam|rewind/i, again],
  ['on wide rows', /chunk|oversiz|alloc|tuplen|t_len|block_?size/i, widened],
];

const SETTINGS: [string, RegExp, Record<string, string>][] = [
  ['as it is', /$^/, {}],
  ['little memory', /work_?mem|spill|batch|tape|lossy/i, { work_mem: '64kB' }],
  ['hashing', /hash/i, off('sort', 'mergejoin', 'nestloop')],
  ['sorting', /sort|merge/i, off('hashagg', 'hashjoin', 'nestloop')],
  ['looping', /nestloop|memoize|rescan/i, off('hashjoin', 'mergejoin')],
  ['index scans', /index|btree|_bt_/i, off('seqscan', 'bitmapscan')],
  ['bitmaps', /bitmap|tbm_|brin|\bgin/i, off('seqscan', 'indexscan')],
  ['parallel', /parallel|gather|partial|serializ|combine/i, PARALLEL],
  [
    'by partition',
    /partitionwise/i,
    { enable_partitionwise_join: 'on', enable_partitionwise_aggregate: 'on' },
  ],
];

export function settingsFor({ choose, pick, chance }: Chooser, { settings }: Priors): Record<string, string> {
  const named = settings.filter(({ weight }) => weight >= 10);
  const own = named.length > 0 && chance(0.2) ? [pick(named, ({ weight }) => weight)] : [];
  return Object.fromEntries([
    ...(chance(0.4) ? [['work_mem', '64kB'] as const] : []),
    ...range(2).flatMap(() => Object.entries(choose(SETTINGS)[2])),
    ...own.map(({ name, values }) => [name, pick(values)] as const),
  ]);
}

/** Throws `NoEdit` if the table has too few values for it. */
export function question(
  chooser: Chooser,
  priors: Priors,
  script: Script,
  { columns, indexes }: Table,
): Script {
  const { choose, pick, chance } = chooser;
  const ordered = columns.filter(({ name, category }) => category !== 'G' && /^(id|[a-d])$/.test(name));
  const keys = indexes.length > 0 && chance(0.5) ? pick(indexes).keys : [];
  const columnFor = (key?: string, other?: Column): Column =>
    ordered.find((each) => each.name === key && each !== other) ??
    pick(ordered.filter((each) => each !== other));
  const a = columnFor(keys[chance(0.8) ? 0 : 1]);
  const b = columnFor(keys[1], a);
  const literal = ({ values, type, category }: Column): string =>
    category === 'N' ? pick(values) : `${pick(values)}::${type}`;
  const parts = { A: () => a.name, B: () => b.name, V: () => literal(a), W: () => literal(b) };

  const isScrolled = script.setup.some((step) => mentions(step, 'scrolled')) && chance(0.5);
  const isStepwise = isScrolled && chance(0.4);
  const query = (isStepwise ? choose(IN_ONE_ORDER) : choose(QUESTIONS)[2](chooser))
    .replaceAll('?', () => choose(CONDITIONS))
    .replace(/\bZ\b/g, () => pick(TWINS[a.type] ?? [`r.A::text::${a.type}`]))
    .replaceAll('^', () => pick(ORDERS))
    .replace(/\b[ABVW]\b/g, (part) => parts[part as keyof typeof parts]());
  const moves = isStepwise ? range(8).map(() => someMove(chooser)) : THERE_AND_BACK;
  const sql = isScrolled
    ? `SELECT scrolled(${[query, ...moves].map(quoted).join(', ')})`
    : (chance(0.6) ? plainly : choose(WAYS)[2])(query);
  return setting(asking(script, sql), settingsFor(chooser, priors));
}
