connection_string: oracle://me:hunter2@db.example:1521/xe
max_idle_connections: 1
max_open_connections: 2
query_timeout: 3
