snmp_targets:
  - {name: core, address: 192.0.2.1, module: ports, auth: private, walk_params: slow, snmp_context: vlan-2}
walk_params:
  slow: {max_repetitions: 5, retries: 0, timeout: 20s, use_unconnected_udp_socket: true, allow_nonincreasing_oids: true}
snmp_config:
  version: 1
  auths:
    private:
      version: 3
      community: hunter2
      security_level: authPriv
      username: me
      password: hunter2
      auth_protocol: SHA
      priv_protocol: AES
      priv_password: hunter2
      context_name: main
  modules:
    ports:
      walk: [1.3.6.1.2.1.2]
      metrics:
        - {name: ifOperStatus, oid: 1.3.6.1.2.1.2.2.1.8, type: gauge, enum_values: {1: up, 2: down}}
    system:
      get: [1.3.6.1.2.1.1.3.0]
      filters: [{oid: 1.3.6.1.2.1.2.2.1.7, targets: [1.3.6.1.2.1.2], values: ["1"]}]
      max_repetitions: 10
      retries: 1
      timeout: 3s
      use_unconnected_udp_socket: true
      allow_nonincreasing_oids: true
---
config_file: /snmp/snmp.yml
snmp_targets:
  - {name: edge, address: "tcp://edge.example:1161"}
