address: https://me:hunter2@es.example:9200/prefix
timeout: 9s
all: true
node: data-0
indices: true
indices_settings: true
cluster_settings: true
shards: true
aliases: false
snapshots: true
clusterinfo_interval: 1m
ca: /tls/ca.crt
client_private_key: /tls/tls.key
client_cert: /tls/tls.crt
ssl_skip_verify: true
data_stream: true
slm: true
---
basic_auth: {username: me, password: hunter2}
---
basic_auth: {username_file: /login/user, password_file: /login/password}
