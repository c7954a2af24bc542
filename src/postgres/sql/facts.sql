SELECT current_setting('server_version') AS version,
       current_setting('debug_assertions')::bool AS assertions,
       (SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR') AS modules,
       (SELECT json_object_agg(name, current_setting(name))
        FROM pg_settings
        WHERE (source NOT IN ('default', 'override', 'client', 'environment variable')
               AND setting IS DISTINCT FROM boot_val
               AND name NOT IN ('listen_addresses', 'unix_socket_directories'))
           OR name IN ('io_method', 'io_workers', 'shared_buffers', 'data_checksums',
                       'effective_io_concurrency', 'maintenance_io_concurrency')) AS settings;
