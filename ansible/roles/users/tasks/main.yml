---
- name: Add the users
  muster_script:
    scripts: [users/add-users.sh]
    settings:
      users_accounts: '{{ users_accounts }}'
      has_homes: "{{ not home_shared | default(true) | bool or home_server | default('') in ['', inventory_hostname] }}"
