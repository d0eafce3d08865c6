---
time_zone: ''
# With auto, a host without systemd is taken for a container, whose clock is not its own.
time_sync: auto
