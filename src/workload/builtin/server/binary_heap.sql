-- @title   A binary heap, filled and emptied from C
-- @reaches binaryheap_add binaryheap_remove_first
-- @kind    cpu
-- @module  binary_heap.c

-- @setup
CREATE FUNCTION heap_comparisons(items int) RETURNS bigint LANGUAGE c STRICT AS :'module';
CREATE FUNCTION heap_order(items int) RETURNS bigint LANGUAGE c STRICT AS :'module';

-- @measure
SELECT heap_comparisons(:rows / 10) > 0;

-- @metric comparisons lower
SELECT heap_comparisons(:rows / 10);

-- @check
SELECT heap_order(:rows / 10);
