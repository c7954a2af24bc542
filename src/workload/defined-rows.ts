/** Whether a correct server could give other rows for some SQL of the tree's tests. It errs towards "could". */

const OPEN_TO_THE_SERVER = [
  // Which rows are kept, or in what order they are gathered, turns on ties and on the plan.
  /\b(limit|offset|fetch|tablesample|distinct\s+on|over|any_value|xmlagg|json_(array|object)agg)\b/i,
  /_agg\w*\s*\(/i,
  // These look at the server, and not at the data.
  /\b(explain|ctid|[xc]m(in|ax)|pageinspect|pgstattuple|pgrowlocks|(brin|gin)_\w+(?=\s*\())\b/i,
  /\bpg_(?!catalog|typeof|input_|lsn|size_)/i,
];

/** `sql` is the statement with all that it needs, since a function or a view may hide any of this. */
export function hasDefinedRows(sql: string): boolean {
  return !OPEN_TO_THE_SERVER.some((pattern) => pattern.test(sql));
}
