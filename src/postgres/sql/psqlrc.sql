-- For a psql that @setup starts with \!, which would otherwise pass over errors.
\set ON_ERROR_STOP on
