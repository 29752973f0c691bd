address: squid.example:3128
username: me
password: hunter2
