/** Each begins what is timed, and a workload needs one. */
export const TIMED = ['measure', 'pgbench', 'shell', 'replay'];
export const SECTIONS = ['setup', 'background', 'before', ...TIMED, 'metric', 'proof', 'check'];
export const HEADERS =
  'title reaches kind set repeat settle size clients duration aged vary hunt module standby database from'.split(
    ' ',
  );

/** Finds the line that makes a file a workload, without parsing it. */
export const TIMED_LINE = new RegExp(String.raw`^[ \t]*--\s*@(${TIMED.join('|')})\b`, 'im');

/** The same for a script without markers, as far as one line can tell. */
export const TIMES_ITSELF =
  /^[ \t]*(.{0,80}=[*!]?[#>] )?(\\timing|explain\s*(\([\w\s,]{0,200}?)?\banaly[sz]e|Time: \d+)\b/im;
