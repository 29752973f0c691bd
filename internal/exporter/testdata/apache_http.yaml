{scrape_uri: "http://u:hunter2@localhost:81/server-status?auto", host_override: web, insecure: true}
