{api_url: "https://git.example/api/v3", repositories: [a/b, c/d], organizations: [e], users: [f], api_token: hunter2}
---
api_token_file: /token
