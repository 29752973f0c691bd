mongodb_uri: mongodb://me:hunter2@a.example:27017,b.example:27017/?compressors=zlib,snappy
direct_connect: false
discovering_mode: true
tls_basic_auth_config_path: /web.yaml
