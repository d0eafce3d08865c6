---
- name: Let sshd read keys from NFS under SELinux
  ansible.builtin.shell: |
    selinuxenabled 2>/dev/null || exit 0
    [ "$(getsebool use_nfs_home_dirs)" = 'use_nfs_home_dirs --> on' ] && exit 0
    setsebool -P use_nfs_home_dirs on && echo changed
  register: home_selinux
  changed_when: home_selinux.stdout == 'changed'

- name: Keep the login user's way in off NFS
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('ansible.builtin.file', 'local-home.sh') }}"]
  register: home_moved
  changed_when: home_moved.stdout | length > 0

- name: Mount /home, if the login user can still get in
  ansible.builtin.command:
    argv:
      - sh
      - -c
      - "{{ lookup('ansible.builtin.file', 'mount-home.sh') }}"
      - mount-home
      - '{{ home_server }}:/home'
      - '{{ home_mount_options }}'
  register: home_mounted
  changed_when: home_mounted.stdout == 'changed'

- name: Mount /home at boot
  ansible.builtin.command:
    argv:
      - sh
      - -c
      - "{{ lookup('ansible.builtin.file', 'mount-at-boot.sh') }}"
      - mount-at-boot
      - '{{ home_server }}:/home'
      - '{{ home_mount_options }}'
  register: home_listed
  changed_when: home_listed.stdout | length > 0
