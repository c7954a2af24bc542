/** What the grammar cannot tell: what a function does, and what is in a body or a string that may be run. */

/** maybe: only running it shows whether a function in it writes. */
export type Writes = 'no' | 'maybe' | 'yes';

/** A * stands for any part of a name. */
export function named(names: string): (name: string) => boolean {
  const pattern = new RegExp(`^(${names.trim().replaceAll('*', '.*').split(/\s+/).join('|')})$`);
  return (name) => pattern.test(name);
}

/** One that is missing here is run once more than it need be. */
const isHarmless = named(`count sum avg min max every bool_* bit_* *_agg any_value stddev* var_* variance corr
  covar_* regr_* percentile_* mode *rank row_number ntile cume_dist lag lead first_value last_value nth_value
  generate_series generate_subscripts unnest cardinality array_* string_to_* json_* jsonb_* row_to_json to_*
  abs ceil ceiling floor round trunc sign mod div power pow sqrt cbrt exp ln log log10 sin cos tan pi gcd lcm width_bucket
  random random_normal gen_random_uuid uuidv4 uuidv7 md5 sha224 sha256 sha384 sha512 crc32 crc32c hashtext hashint4 hashint8
  length *_length lower upper initcap casefold left right substr substring position strpos overlay btrim ltrim rtrim lpad
  rpad repeat replace reverse translate split_part concat concat_ws format chr ascii starts_with encode decode convert_*
  quote_* regexp_* like_escape similar_to_escape normalize *_tsquery ts_rank* ts_headline now clock_timestamp extract
  date_* age timezone overlaps make_date make_time* make_interval point box circle polygon int4range int8range numrange
  tsrange tstzrange daterange pg_size_pretty pg_*_size pg_typeof pg_get_* version current_setting pg_backend_pid
  pg_current_wal_* pg_wal_lsn_diff`);

/** Their first call may leave nothing for a second to do, with or without WAL. */
export const isWriter = named(`nextval setval brin_*summarize_* gin_clean_pending_list heap_force_*
  pg_truncate_visibility_map lo_creat* lo_from_bytea lo_import lo_put lo_unlink lowrite pg_logical_slot_get_*
  pg_replication_slot_advance pg_*_replication_slot pg_restore_*_stats pg_clear_*_stats pg_buffercache_evict*`);

export function writesOf(calls: string[]): Writes {
  return calls.some(isWriter) ? 'yes' : calls.every(isHarmless) ? 'no' : 'maybe';
}

/** Names, keywords and operators, also those in bodies and strings, in lower case. */
export function wordsIn(sql: string): string[] {
  const words = sql.toLowerCase().match(/"[^"]+"|[\p{L}\p{N}_]+|[-+*/<>=~!@#%^&|?]+/gu) ?? [];
  return words.map((word) => word.replaceAll('"', ''));
}

/** Which rows these keep, or in what order they gather them, turns on ties and on the plan. */
const isOpenToTies = named('limit offset fetch over *_agg *_agg_*');
const isOpenToThePlan = named('tablesample any_value xmlagg json_arrayagg json_objectagg');
const looksAtServer = named(`pg_* explain ctid xmin xmax cmin cmax pageinspect pgstattuple pgrowlocks
  brin_*summarize_* brin_page_* brin_*_info brin_revmap_data gin_clean_pending_list gin_*_info gin_*_items`);
const looksAtData = named('pg_catalog pg_typeof pg_input_* pg_lsn* pg_size_*');

/** An object's OID depends on how many the server has used up. */
function showsOid(word: string, next = ''): boolean {
  return word === 'tableoid' ? next !== 'regclass' : /^reg(class|type|proc)/.test(word) && next === 'oid';
}

/** Whether every correct server gives the same rows. `sql` has all that it needs, since a body may hide any of this. */
export function hasDefinedRows(sql: string, hasNoTies = false): boolean {
  return !wordsIn(sql).some(
    (word, index, words) =>
      isOpenToThePlan(word) ||
      showsOid(word, words[index + 1]) ||
      (!hasNoTies && (isOpenToTies(word) || (word === 'distinct' && words[index + 1] === 'on'))) ||
      (looksAtServer(word) && !looksAtData(word)),
  );
}
