---
- name: Check that k3s can run here
  ansible.builtin.fail:
    msg: k3s needs systemd, on x86_64 or aarch64. This is {{ ansible_facts.service_mgr }} on {{ ansible_facts.architecture }}.
  when: ansible_facts.service_mgr != 'systemd' or k3s_architecture | length == 0

- name: Look for k3s
  ansible.builtin.command:
    argv: ['{{ k3s_program }}', --version]
  register: k3s_found
  changed_when: false
  failed_when: false
  check_mode: false

- name: Download k3s
  ansible.builtin.command:
    argv:
      - sh
      - -c
      - "{{ lookup('ansible.builtin.file', 'fetch-k3s.sh') }}"
      - fetch-k3s
      - '{{ k3s_program }}'
      - '{{ k3s_release }}'
      - "k3s{{ '' if k3s_architecture == 'amd64' else '-' ~ k3s_architecture }}"
      - sha256sum-{{ k3s_architecture }}.txt
      - '{{ k3s_sha256 }}'
  register: k3s_downloaded
  changed_when: true
  until: k3s_downloaded.rc in [0, 3]
  retries: 3
  delay: 15
  when: k3s_version not in (k3s_found.stdout | default('')).split()

- name: Make the folder for its settings
  ansible.builtin.file:
    path: /etc/rancher/k3s
    state: directory
    mode: '0755'
