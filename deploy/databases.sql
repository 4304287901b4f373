-- Run once, when Postgres first starts. Neither role can enter the other's databases.
\getenv journal_password JOURNAL_PASSWORD
\getenv temporal_password TEMPORAL_PASSWORD

CREATE ROLE stepwell LOGIN PASSWORD :'journal_password';
CREATE DATABASE stepwell OWNER stepwell;

CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;

REVOKE ALL ON DATABASE stepwell, temporal, temporal_visibility FROM PUBLIC;
