---
users_accounts: []
