#include "postgres.h"

#include "common/hashfn.h"
#include "fmgr.h"
#include "lib/binaryheap.h"

PG_MODULE_MAGIC;

static int
compare_and_count(Datum a, Datum b, void *count)
{
	++*(int64 *) count;
	return (DatumGetUInt32(a) > DatumGetUInt32(b)) - (DatumGetUInt32(a) < DatumGetUInt32(b));
}

/* Sorts this many scattered numbers through a heap, and returns the comparisons that it took. */
PG_FUNCTION_INFO_V1(heap_comparisons);
Datum
heap_comparisons(PG_FUNCTION_ARGS)
{
	int			items = PG_GETARG_INT32(0);
	int64		count = 0;
	binaryheap *heap = binaryheap_allocate(items, compare_and_count, &count);

	for (int i = 0; i < items; i++)
		binaryheap_add(heap, UInt32GetDatum(murmurhash32(i)));
	while (!binaryheap_empty(heap))
		binaryheap_remove_first(heap);
	binaryheap_free(heap);
	PG_RETURN_INT64(count);
}

/* The same sort, for a hash of the numbers in the order that they come out. */
PG_FUNCTION_INFO_V1(heap_order);
Datum
heap_order(PG_FUNCTION_ARGS)
{
	int			items = PG_GETARG_INT32(0);
	int64		count = 0;
	uint32		hash = 0;
	binaryheap *heap = binaryheap_allocate(items, compare_and_count, &count);

	for (int i = 0; i < items; i++)
		binaryheap_add(heap, UInt32GetDatum(murmurhash32(i)));
	while (!binaryheap_empty(heap))
		hash = hash_combine(hash, DatumGetUInt32(binaryheap_remove_first(heap)));
	binaryheap_free(heap);
	PG_RETURN_INT64(hash);
}
