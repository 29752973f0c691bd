blackbox_targets: [{name: a, address: "http://localhost:1", module: web}]
blackbox_config: {modules: {web: {prober: http, timeout: 5s, http: {valid_status_codes: [200], basic_auth: {username: u, password: hunter2}}}}}
probe_timeout_offset: 0.25
---
config_file: /etc/blackbox.yaml
