---
- name: Check users_accounts
  ansible.builtin.assert:
    that:
      - item is mapping
      - item.name | default('') is match('[a-z_][a-z0-9_.-]{0,31}$')
      - item.name not in ['root', ansible_facts.env.SUDO_USER | default('root')]
      - item | list | difference(['name', 'uid', 'ssh_keys', 'sudo', 'shell']) | length == 0
    fail_msg: >-
      Each of users_accounts needs a name in lower case, other than root and the login user,
      and may have uid, ssh_keys, sudo and shell. This one is {{ item | to_json }}.
    quiet: true
  loop: '{{ users_accounts }}'

- name: Add each user's group
  ansible.builtin.group:
    name: '{{ item.name }}'
    gid: '{{ users_uid }}'
  loop: '{{ users_accounts }}'

- name: Add the users
  ansible.builtin.user:
    name: '{{ item.name }}'
    uid: '{{ users_uid }}'
    group: '{{ item.name }}'
    shell: "{{ item.shell | default('/bin/bash') }}"
    home: /home/{{ item.name }}
    create_home: '{{ users_has_homes }}'
    # No password, but not locked either, which would make sshd refuse keys.
    password: '*'
    update_password: on_create
  loop: '{{ users_accounts }}'

# As the user, since a link in their home could lead root anywhere.
- name: Authorize the users' keys
  ansible.builtin.command:
    argv: [runuser, -u, '{{ item.name }}', --, sh, -c, "{{ lookup('ansible.builtin.file', 'authorize.sh') }}"]
    stdin: "{{ [item.ssh_keys | default([])] | flatten | map('trim') | join('\n') }}"
  loop: '{{ users_accounts }}'
  register: users_authorized
  changed_when: users_authorized.stdout == 'changed'
  when: users_has_homes | bool

- name: Lock the accounts that have left the list
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('ansible.builtin.file', 'lock-unlisted.sh') }}"]
    stdin: "{{ users_accounts | map(attribute='name') | join('\n') }}"
  register: users_locked
  changed_when: users_locked.stdout | length > 0

- name: Say who may sudo
  ansible.builtin.copy:
    dest: /etc/sudoers.d/muster-users
    content: |
      # Written by Muster from users_accounts.
      {% for account in users_accounts if account.sudo | default(false) | bool %}
      {{ account.name }} ALL=(ALL) NOPASSWD: ALL
      {% endfor %}
    mode: '0440'
    validate: visudo -cf %s
  when: users_accounts | length > 0

- name: Take sudo from the last user to leave the list
  ansible.builtin.file:
    path: /etc/sudoers.d/muster-users
    state: absent
  when: users_accounts | length == 0
