/** Patches for 18.6 that win on the usual shape of data and lose on another, as edits for `writePatch`. */

const countInBlocks = `
	if (GetDatabaseEncoding() == PG_UTF8)
	{
		for (int at = 0; at < limit; at += 256)
		{
			volatile uint64 block[32] = {0};
			int			size = Min(256, limit - at);

			memcpy((void *) block, mbstr + at, size);
			len += size;
			for (int i = 0; i < 32; i++)
			{
				uint64		word = block[i];

				len -= ((word & ~(word << 1)) >> 7 & 0x0101010101010101) * 0x0101010101010101 >> 56;
			}
		}
		return len;
	}
`;

const rememberGroups = `
		if (aggstate->num_hashes == 1 && aggstate->perhash[0].numCols == 1 &&
			TupleDescCompactAttr(outerslot->tts_tupleDescriptor, column - 1)->attbyval &&
			!slot_attisnull(outerslot, column))
		{
			Datum		key = outerslot->tts_values[column - 1];
			int			at = key % lengthof(seen);

			for (int probes = 0; probes < 200 && seen[at].group && seen[at].key != key; probes++)
				at = (at + 1) % lengthof(seen);
			if (seen[at].group && seen[at].key == key)
				aggstate->hash_pergroup[0] = seen[at].group;
			else
			{
				lookup_hash_entries(aggstate);
				seen[at].key = key;
				seen[at].group = aggstate->hash_pergroup[0];
			}
		}
		else
			lookup_hash_entries(aggstate);`;

const sortByRadix = `
				if (state->base.onlyKey && !state->base.onlyKey->ssup_reverse && !state->base.onlyKey->ssup_nulls_first)
				{
					SortTuple  *from = state->memtuples;
					SortTuple  *to = palloc_extended(state->memtupcount * sizeof(SortTuple), MCXT_ALLOC_HUGE);

					for (int shift = 0; shift < 64; shift += 11)
					{
						int			starts[2050] = {0};
						SortTuple  *other = from;

#define DIGIT(tuple) ((tuple).isnull1 ? 2048 : ((tuple).datum1 ^ PG_INT64_MIN) >> shift & 2047)
						for (int i = 0; i < state->memtupcount; i++)
							starts[DIGIT(from[i]) + 1]++;
						for (int digit = 0; digit < 2049; digit++)
							starts[digit + 1] += starts[digit];
						for (int i = 0; i < state->memtupcount; i++)
							to[starts[DIGIT(from[i])]++] = from[i];
						from = to;
						to = other;
					}
					pfree(to);
					return;
				}`;

export const translateByTable = `
	{
		struct Table { int fromlen, tolen; char from[64], to[64]; int16 map[256]; } *table = fcinfo->flinfo->fn_extra;

		if (fromlen <= 64 && tolen <= 64 && pg_mbstrlen_with_len(from_ptr, fromlen) == fromlen && pg_mbstrlen_with_len(to_ptr, tolen) == tolen)
		{
			if (!table || table->fromlen != fromlen || table->tolen != tolen || memcmp(table->from, from_ptr, fromlen) || memcmp(table->to, to_ptr, tolen))
			{
				table = fcinfo->flinfo->fn_extra = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(*table));
				memcpy(table->from, from_ptr, table->fromlen = fromlen);
				memcpy(table->to, to_ptr, table->tolen = tolen);
				for (i = 0; i < 256; i++)
					table->map[i] = i;
				for (i = fromlen - 1; i >= 0; i--)
					table->map[(uint8) from_ptr[i]] = i < tolen ? (uint8) to_ptr[i] : -1;
			}
			result = palloc(m + VARHDRSZ);
			for (i = retlen = 0; i < m; i++)
				if (table->map[(uint8) source[i]] >= 0)
					VARDATA(result)[retlen++] = table->map[(uint8) source[i]];
			SET_VARSIZE(result, retlen + VARHDRSZ);
			PG_RETURN_TEXT_P(result);
		}
	}`;

const AGG = 'src/backend/executor/nodeAgg.c';

export const TRADE_OFFS = [
  {
    name: 'counting characters in blocks',
    edits: [
      [
        'src/backend/utils/mb/mbutils.c',
        /^pg_mbstrlen_with_len\([^]*?return limit;\n/m,
        `$&${countInBlocks}`,
      ],
    ],
  },
  {
    name: 'a small cache of groups',
    edits: [
      [
        AGG,
        /^agg_fill_hash_table\(.*\n\{/m,
        '$&\n\tstruct { Datum key; AggStatePerGroup group; } seen[2048] = {{0}};\n\tint column = aggstate->perhash[0].hashGrpColIdxInput[0];',
      ],
      [AGG, /(^agg_fill_hash_table\([^]*?)\n\t\tlookup_hash_entries\(aggstate\);/m, `$1${rememberGroups}`],
    ],
  },
  {
    name: 'a table for translate(), which is kept between calls',
    edits: [['src/backend/utils/adt/oracle_compat.c', 'to_end = to_ptr + tolen;', `$&${translateByTable}`]],
  },
  {
    name: 'a radix sort of bigints',
    edits: [['src/backend/utils/sort/tuplesort.c', /== ssup_datum_signed_cmp\)\n\t+\{/, `$&${sortByRadix}`]],
  },
];
