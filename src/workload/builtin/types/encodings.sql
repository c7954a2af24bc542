-- @title   Hex, base64, checksums and conversion between encodings
-- @reaches hex_encode pg_do_encoding_conversion
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    width=2,1000
-- @hunt    letter=é
\set width 32
\set letter a

-- @setup
CREATE TABLE t AS
  SELECT convert_to(rpad(hashint4(g)::text, :width, :'letter'), 'UTF8') AS b
  FROM generate_series(1, :rows * 4 / (:width + 32) / 4) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(decode(encode(b, 'hex'), 'hex')), count(decode(encode(b, 'base64'), 'base64')),
  count(md5(b)), count(sha256(b)), count(convert(b, 'UTF8', 'LATIN1'))
FROM t;

-- @check
SELECT sum(hashtext((encode(b, 'hex'), decode(encode(b, 'hex'), 'hex') = b, encode(b, 'base64'),
  decode(encode(b, 'base64'), 'base64') = b, md5(b), sha256(b), convert(b, 'UTF8', 'LATIN1'))::text))
FROM t;
