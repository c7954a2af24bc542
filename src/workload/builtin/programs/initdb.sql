-- @title   initdb, without syncing
-- @reaches initialize_data_directory
-- @kind    cpu

-- @shell
initdb --no-sync --no-locale --pgdata=cluster

-- @check
\! postgres --single -F -D cluster postgres <<< "SELECT array_agg(datname ORDER BY datname), to_tsvector('english', 'running dogs') FROM pg_database" | grep ' = "'
