---
- name: Check that the server of /home runs
  ansible.builtin.fail:
    msg: '{{ home_server }} serves /home and is not running. Power it on, or set home_shared to false.'
  when: home_is_new | bool and home_server not in groups.all and not muster_resuming | default(false)

- name: Export /home
  muster_script:
    scripts: [home/export.sh]
    settings:
      addresses: "{{ muster_nodes | rejectattr('name', 'eq', home_server) | map(attribute='private_ip') | list }}"
  when: inventory_hostname == home_server

- name: Mount /home, if the login user can still get in
  muster_script:
    scripts: [home/allow-nfs-homes.sh, home/local-home.sh, home/mount-home.sh, home/mount-at-boot.sh]
    settings:
      home_server: '{{ home_server }}'
      home_mount_options: '{{ home_mount_options }}'
  when:
    - inventory_hostname != home_server and home_server in ansible_play_hosts
    - home_is_new | bool or home_server in groups.muster_new | default([])
