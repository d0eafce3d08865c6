---
- name: Install the tools for XFS
  ansible.builtin.import_role:
    name: packages
  vars:
    packages_label: the tools for XFS
    packages_wanted: [xfsprogs]
  when: "'muster_new' in group_names and 'xfs' in volumes_to_mount | map(attribute='filesystem')"

- name: Mount the volumes
  ansible.builtin.command:
    argv: >-
      {{ ['sh', '-c', lookup('ansible.builtin.file', 'mount-volume.sh'), 'mount-volume', item.name, item.mount,
          item.filesystem, 'ro' if item.read_only else 'rw', volumes_wait_seconds | string] + item.paths }}
  loop: '{{ volumes_to_mount }}'
  loop_control:
    label: '{{ item.name }}'
  register: volumes_mounted
  changed_when: volumes_mounted.stdout | length > 0
