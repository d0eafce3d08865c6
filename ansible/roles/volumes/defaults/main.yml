---
volumes_wait_seconds: 120
