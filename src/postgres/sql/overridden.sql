-- Of the settings in $1, with which the server was started, those that this
-- session has from elsewhere. set_config() gives a value the server's spelling.
SELECT name, source, pg_catalog.current_setting(name) AS actual,
       pg_catalog.set_config(name, value, true) AS labelled
FROM pg_catalog.pg_settings JOIN pg_catalog.json_each_text($1) ON key = pg_catalog.lower(name)
WHERE source IN ('session', 'database', 'user', 'database user', 'global');
