---
- name: Find the interface of the private address
  ansible.builtin.command:
    argv: [ip, -o, address, show, to, '{{ muster_private_ip }}']
  register: k3s_private_interface
  changed_when: false
  check_mode: false

# k3s's kubectl reads this too, and complains if it cannot.
- name: Configure k3s
  ansible.builtin.template:
    src: config.yaml.j2
    dest: /etc/rancher/k3s/config.yaml
    group: "{{ 'k3s' if k3s_is_server | bool else 'root' }}"
    mode: '0640'

- name: Describe k3s to systemd
  ansible.builtin.template:
    src: k3s.service.j2
    dest: /etc/systemd/system/k3s.service
    mode: '0644'

- name: Have systemd read that
  ansible.builtin.systemd:
    daemon_reload: true

- name: Run k3s
  ansible.builtin.import_role:
    name: daemon
  vars:
    daemon_name: k3s
    daemon_files:
      - '{{ k3s_program }}'
      - '{{ k3s_token_file }}'
      - /etc/rancher/k3s/config.yaml
      - /etc/systemd/system/k3s.service
