---
- name: Set the host name
  ansible.builtin.command:
    argv: [hostname, '{{ hostname_wanted }}']
  when: ansible_facts.nodename != hostname_wanted
  changed_when: true

- name: Keep the host name for the next boot
  ansible.builtin.copy:
    dest: /etc/hostname
    content: "{{ hostname_wanted }}\n"
    mode: '0644'

- name: Keep the host name off loopback, where other nodes cannot reach it
  ansible.builtin.lineinfile:
    path: /etc/hosts
    regexp: '^127\.0\.1\.1\s'
    state: absent

- name: Stop cloud-init from renaming the host
  ansible.builtin.blockinfile:
    path: /etc/cloud/cloud.cfg.d/99-muster.cfg
    create: true
    mode: '0644'
    block: |
      preserve_hostname: true
      manage_etc_hosts: false
