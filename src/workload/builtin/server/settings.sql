-- @title   Changing and reading settings, as a function with a SET clause does
-- @reaches set_config_with_handle AtEOXact_GUC
-- @kind    cpu

-- @setup
CREATE FUNCTION inside() RETURNS text LANGUAGE plpgsql SET work_mem = '8MB' SET search_path = pg_catalog
  AS $$ BEGIN RETURN current_setting('work_mem'); END $$;

-- @measure
SELECT count(inside()) FROM generate_series(1, :rows / 100);

-- @check
SELECT inside(), count(*) FROM generate_series(1, :rows / 100) GROUP BY 1;
SELECT name, setting = reset_val FROM pg_settings WHERE name IN ('work_mem', 'search_path');
