---
# Runs daemon_name with daemon_files as they are now. A handler would forget the restart if the play failed before it.
- name: Run {{ daemon_name }}
  muster_script:
    scripts: [daemon/run.sh]
    settings:
      daemon_name: '{{ daemon_name }}'
      daemon_files: '{{ daemon_files }}'
