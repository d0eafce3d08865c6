---
- name: Set the time
  muster_script:
    scripts: [time/set-time.sh]
    settings:
      time_sync: '{{ time_sync }}'
      time_zone: '{{ time_zone }}'
