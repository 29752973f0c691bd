{memcached_address: "localhost:1", timeout: 2s, tls_config: {server_name: m, insecure_skip_verify: true, min_version: TLS12, max_version: TLS13}}
---
tls_config: {ca: hunter2, cert: hunter2, key: hunter2}
---
tls_config: {ca_file: /ca, cert_file: /cert, key_file: /key}
