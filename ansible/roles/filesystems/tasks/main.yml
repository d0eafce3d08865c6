---
- name: Install the clients of the file systems
  ansible.builtin.import_role:
    name: packages
    tasks_from: roles.yml
  vars:
    packages_label: the clients of the file systems
    packages_for: '{{ muster_filesystems.types }}'
  when: muster_filesystems.types | length > 0

- name: Mount the file systems
  muster_script:
    scripts: [filesystems/unmount.sh, filesystems/mount.sh]
    settings:
      entries: '{{ muster_filesystems.entries }}'
      kept_paths: []
      open_paths: '{{ muster_filesystems.open_paths }}'
      filesystems_wait_seconds: '{{ filesystems_wait_seconds }}'
