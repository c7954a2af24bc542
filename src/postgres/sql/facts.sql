SELECT current_setting('server_version') AS version,
       current_setting('debug_assertions')::bool AS assertions,
       (SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR') AS modules;
