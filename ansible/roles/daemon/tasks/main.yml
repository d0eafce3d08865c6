---
# Runs daemon_name with daemon_files as they are now. A handler would forget the restart if the play failed before it.
- name: Check the files last read by {{ daemon_name }}
  ansible.builtin.command:
    argv: [sha256sum, --check, --status, '/var/lib/muster/{{ daemon_name }}.sha256']
  register: daemon_current
  changed_when: false
  failed_when: false
  check_mode: false

- name: Run {{ daemon_name }}
  ansible.builtin.service:
    name: '{{ daemon_name }}'
    state: "{{ 'started' if daemon_current.rc == 0 else 'restarted' }}"
    enabled: true

- name: Note the files read by {{ daemon_name }}
  ansible.builtin.shell: |
    set -e
    mkdir -p /var/lib/muster
    umask 077
    sha256sum {{ daemon_files | map('quote') | join(' ') }} >/var/lib/muster/{{ daemon_name | quote }}.sha256
  when: daemon_current.rc != 0
  changed_when: true
