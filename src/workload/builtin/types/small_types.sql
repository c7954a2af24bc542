-- @title   UUIDs, addresses, bit strings and enums, to text and back, and compared
-- @reaches uuid_in network_sub enum_in
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TYPE hue AS ENUM ('red', 'green', 'blue');
CREATE TABLE t AS
  SELECT md5(g::text)::uuid AS u, inet '10.0.0.0' + g AS a, g::bit(32) AS b, (enum_range(NULL::hue))[g % 3 + 1] AS h
  FROM generate_series(1, :rows / 50) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(DISTINCT u::text::uuid), count(*) FILTER (WHERE a::text::inet << '10.0.1.0/24'),
  sum(bit_count(b # (b << 1))), max(h::text::hue)
FROM t;

-- @check
SELECT sum(hashtext((t, u::text::uuid = u, a::text::inet, a << '10.0.1.0/24', b # (b << 1), bit_count(b), h::text::hue, h > 'red')::text)) FROM t;
SELECT sum(h) FROM (SELECT uuid_hash_extended(u, row_number() OVER (ORDER BY u)) AS h FROM t) sorted;
