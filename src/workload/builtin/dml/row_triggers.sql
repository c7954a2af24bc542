-- @title   BEFORE and AFTER triggers on each row, and a transition table
-- @reaches ExecBRInsertTriggers AfterTriggerExecute
-- @kind    cpu

-- @setup
CREATE TABLE t (id int, n int);
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.n := NEW.id % 10; RETURN NEW; END $$;
CREATE FUNCTION recount() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM count(*) FROM added; RETURN NULL; END $$;
CREATE TRIGGER early BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE TRIGGER late AFTER INSERT ON t FOR EACH ROW WHEN (NEW.n > 2) EXECUTE FUNCTION stamp();
CREATE TRIGGER once AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION recount();

-- @measure
INSERT INTO t SELECT g FROM generate_series(1, :rows / 20) g;

-- @check
SELECT count(*), sum(hashint4extended(id, n)) FROM t;
-- The AFTER triggers leave no trace, so these take their place.
BEGIN;
CREATE TABLE seen (LIKE t);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen SELECT NEW.*; RETURN NULL; END $$;
CREATE OR REPLACE TRIGGER late AFTER INSERT ON t FOR EACH ROW WHEN (NEW.n > 2) EXECUTE FUNCTION note();
CREATE OR REPLACE FUNCTION recount() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen TABLE added; RETURN NULL; END $$;
INSERT INTO t SELECT g FROM generate_series(1, :rows / 50) g;
SELECT count(*), sum(hashint4extended(id, n)) FROM seen;
ROLLBACK;

-- @proof
SELECT sum(n) > 0 AS "the trigger fires" FROM t;
