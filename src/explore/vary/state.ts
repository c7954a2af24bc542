/** What has happened before the timed steps, to the tables, the catalogs, the session and the transaction. */
import { required } from '../edits';
import {
  appending,
  COUNTER,
  freeName,
  meaningOfStep,
  onlyReads,
  repeated,
  replacing,
  steps,
  unitsOf,
  withNewSize,
  type Script,
  type Step,
} from '../script';
import { loading, type Context, type Variations } from './variation';
import { written } from './written-queries';

/** With the letters of `written`. */
const DELETIONS = [
  'DELETE FROM T',
  'DELETE FROM T WHERE N % 10 > 0',
  'DELETE FROM T WHERE N > 10',
  'DELETE FROM T WHERE N < (SELECT max(N) FROM T)',
  'DELETE FROM T WHERE A = V',
];
const UPDATES = ['UPDATE T SET N = N + 1', 'UPDATE T SET A = A', 'UPDATE T SET N = N + 1 WHERE A = V'];

/** A round of what @aged does. */
const PUT_BACK =
  'WITH gone AS (DELETE FROM T WHERE random() < 0.3 RETURNING *) INSERT INTO T SELECT * FROM gone ORDER BY random()';

/** Many of one kind of object. `#` stands for a name that is new. */
interface Crowd {
  suggestedBy: RegExp;
  made: string[];
  /** What a session does with each, so that it is in its caches. */
  used?: string;
  dropped?: string;
}

const CROWDS: Record<string, Crowd> = {
  tables: {
    suggestedBy: /rel(cache|ation)|smgr|lock/i,
    made: ['CREATE TABLE # (id int)'],
    used: 'SELECT t::text FROM # t',
    dropped: 'DROP TABLE #',
  },
  views: {
    suggestedBy: /catc|syscache|depend/i,
    made: ['CREATE VIEW # AS SELECT 1 AS id'],
    used: 'SELECT * FROM #',
    dropped: 'DROP VIEW #',
  },
  functions: {
    suggestedBy: /catc|proc|fmgr/i,
    made: ["CREATE FUNCTION #() RETURNS int LANGUAGE sql AS 'SELECT 1'"],
    used: 'SELECT #()',
    dropped: 'DROP FUNCTION #',
  },
  types: {
    suggestedBy: /typcache|typentry|tupdesc/i,
    made: ['CREATE TYPE # AS (id int)'],
    used: 'SELECT ROW(1)::# = ROW(2)::#',
    dropped: 'DROP TYPE #',
  },
  domains: {
    suggestedBy: /typcache|domain|record|rowtype/i,
    made: ['CREATE DOMAIN # AS int CHECK (VALUE > 0)'],
    used: 'SELECT ROW(1::#)',
  },
  sequences: { suggestedBy: /sequence/i, made: ['CREATE SEQUENCE #'], used: "SELECT nextval('#')" },
  schemas: {
    suggestedBy: /namespace|search_?path/i,
    made: ['CREATE SCHEMA #'],
    used: "SELECT set_config('search_path', current_setting('search_path') || ', #', false)",
  },
  statements: { suggestedBy: /plancache|prepare|inval/i, made: [], used: 'PREPARE # AS SELECT * FROM pg_am' },
  settings: { suggestedBy: /guc/i, made: [], used: 'SET own.# = 1' },
  locks: { suggestedBy: /lock/i, made: [], used: "SELECT pg_advisory_lock(hashtext('#'))" },
  channels: { suggestedBy: /notif|listen/i, made: [], used: 'LISTEN #', dropped: 'NOTIFY #' },
};

function isPlain({ timed }: Script): boolean {
  return timed.every((step) => !step.times && !step.ending && step.copyData === undefined);
}

/** Without the BEGIN and the end of its transaction. */
function bodyOf({ timed }: Script): Step[] {
  return timed.filter((step) => !['begin', 'commit', 'rollback'].includes(meaningOfStep(step).verb));
}

function inTransaction(script: Script, ...within: Step[]): Script {
  return { ...script, timed: [{ sql: 'BEGIN' }, ...within, { sql: 'COMMIT' }] };
}

function aging(context: Context): [Script, Step[]] {
  if (context.chance(0.5)) return [context.script, steps(written(context, context.pick(DELETIONS)))];
  const [script, times] = withNewSize(context.script, 'updates', context.pick([1, 8]));
  return [script, repeated(times, steps(written(context, context.pick(UPDATES))))];
}

export const STATE: Variations = {
  'never analysed or vacuumed': {
    weight: 1.5,
    suggestedBy: /statistic|reltuples|hint|visib|frozen/i,
    make({ script, pick }) {
      const step = pick(script.setup.filter((each) => meaningOfStep(each).type === 'VacuumStmt'));
      return replacing(script, step, ...steps(...pick([[], ['ANALYZE'], ['VACUUM']])));
    },
  },
  aged: {
    weight: 3.5,
    suggestedBy: /dead|kill|prun(e|ing)|vacuum|visib|bloat|delet|\bhot|free ?space/i,
    make(context) {
      const [script, more] = aging(context);
      return appending(script, 'setup', ...more, ...steps(...(context.chance(0.25) ? ['VACUUM'] : [])));
    },
  },
  churned: {
    weight: 1,
    suggestedBy: /free ?space|fsm|recycl|bloat|dedup|correlat|prun(e|ing)/i,
    make(context) {
      const [script, times] = withNewSize(context.script, 'rounds', 3);
      const round = steps(written(context, PUT_BACK), ...(context.chance(0.5) ? ['VACUUM'] : []));
      return appending(script, 'setup', ...repeated(times, round));
    },
  },
  'aged within its transaction': {
    weight: 1,
    suggestedBy: /snapshot|combo|TransactionIdIs|xmin|xmax/i,
    make(context) {
      const [script, more] = aging(context);
      return inTransaction(script, ...more, ...bodyOf(script));
    },
  },
  'over and over': {
    weight: 3.5,
    suggestedBy: /updat|bloat|split|cache|leak|commit|xact/i,
    make({ script: given, pick, chance }) {
      required(
        isPlain(given) && given.timed.every((step) => !['create', 'drop'].includes(meaningOfStep(step).verb)),
      );
      const [script, times] = withNewSize(given, 'times', pick(onlyReads(given) ? [30] : [6, 30]));
      return chance(0.65)
        ? { ...script, timed: repeated(times, script.timed) }
        : inTransaction(script, ...repeated(times, bodyOf(script)));
    },
  },
  subtransactions: {
    weight: 1,
    suggestedBy: /sub-?(xact|trans|xid|xip)|savepoint|childxid|nest_?level|resowner/i,
    make(context) {
      const { pick, chance } = context;
      const [script, times] = withNewSize(context.script, 'subtransactions', pick([80, 500]));
      const table = context.tables.length > 0 && written(context, 'INSERT INTO T SELECT * FROM T LIMIT 1');
      const isOwn = isPlain(script) && (!table || chance(0.4));
      const work = isOwn ? bodyOf(script) : steps(required(table));
      const each = [
        { sql: 'SAVEPOINT s' },
        ...work,
        ...(chance(0.3) ? [{ sql: 'SAVEPOINT nested' }, ...structuredClone(work)] : []),
        ...steps(...pick([[], ['RELEASE s'], ['RELEASE s'], ['ROLLBACK TO s']])),
      ];
      return inTransaction(script, ...repeated(times, each), ...(isOwn ? [] : bodyOf(script)));
    },
  },
  'first in its session': {
    weight: 0.7,
    suggestedBy: /\/cache\/|first time|initiali/i,
    // What is in a transaction is not executed beforehand.
    make: ({ script }) => inTransaction(script, ...required(onlyReads(script) && script.timed)),
  },
  'among many objects': {
    weight: 2,
    suggestedBy: /cache|\/(catalog|commands|lmgr|smgr|resowner|misc)\//,
    make(context) {
      const { pick, priors } = context;
      const [what, { made, used, dropped }] = pick(
        Object.entries(CROWDS),
        ([, crowd]) => priors.favour(crowd.suggestedBy) ** 1.5,
      );
      const [grown, times] = withNewSize(context.script, what, pick([100, 400]));
      const name = freeName(grown, `${what.slice(0, -1)}_`) + COUNTER;
      const each = (texts: (string | undefined)[]): Step[] =>
        repeated(times, steps(...texts.flatMap((text) => text?.replaceAll('#', name) ?? [])));
      const script = loading(grown, ...each(made));
      const way = pick(['cached', 'cached', 'held', 'used', 'dropped', 'made']);
      if (way === 'cached') return appending(script, 'before', ...each([used]));
      if (way === 'held') return inTransaction(script, ...each([used]), ...bodyOf(script));
      const timed = each(way === 'made' ? made : [way === 'used' ? used : dropped]);
      const from =
        way === 'made'
          ? grown
          : context.chance(0.5) && made.length > 0
            ? appending(script, 'before', ...each([used]))
            : script;
      required(timed.length > 0);
      return context.chance(0.5) ? inTransaction(from, ...timed) : { ...from, timed };
    },
  },
  'as a member of many roles': {
    weight: 0.5,
    suggestedBy: /acl|role|privilege|auth/i,
    make(context) {
      const [script, times] = withNewSize(context.script, 'roles', 200);
      const [user, role] = [freeName(script, 'app'), freeName(script, 'team') + COUNTER];
      const granted = context.pick(['PUBLIC', `${role.replace(COUNTER, '0')}`]);
      const made = [
        { sql: `CREATE ROLE ${user}` },
        ...repeated(
          times,
          steps(
            `CREATE ROLE ${role} ROLE ${user}`,
            ...(context.chance(0.3) ? [`GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${role}`] : []),
          ),
        ),
        ...steps(
          `GRANT ALL ON ALL TABLES IN SCHEMA public TO ${granted}`,
          'GRANT ALL ON SCHEMA public TO PUBLIC',
        ),
      ];
      const timed = unitsOf(script.timed).length === 1 && onlyReads(script) && context.chance(0.5);
      const become = { sql: `SET ROLE ${user}` };
      return timed
        ? inTransaction(loading(script, ...made), become, ...script.timed)
        : appending(loading(script, ...made), 'before', become);
    },
  },
};
