---
filesystems_wait_seconds: 90
