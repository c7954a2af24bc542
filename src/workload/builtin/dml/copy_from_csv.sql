-- @title   COPY FROM in CSV format
-- @reaches CopyReadAttributesCSV
-- @kind    cpu
-- @hunt    width=2,1000
-- @hunt    filler=é
\set width 32
\set filler a

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g / 8.0::float8 AS f, rpad('row', :width, :'filler') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32)) g;
-- In the data folder, so that each side has a copy of its own.
SELECT current_setting('data_directory') || '/rows.csv' AS file \gset
COPY t TO :'file' (FORMAT csv);
TRUNCATE t;

-- @measure
COPY t FROM 'rows.csv' (FORMAT csv);

-- @check
SELECT count(*), sum(hashtextextended(s, hashfloat8extended(f, id))) FROM t;

-- @proof
SELECT :wal > 0 AS "it writes";
