---
# The agents get a token of their own, since the server's would let any of them become a server.
- name: Make this cluster's token
  ansible.builtin.shell:
    cmd: |
      set -e
      umask 077
      od -An -N32 -tx1 /dev/urandom | tr -dc 0-9a-f >{{ k3s_token_file }}.new
      mv {{ k3s_token_file }}.new {{ k3s_token_file }}
    creates: '{{ k3s_token_file }}'

# k3s's kubectl reads /etc/rancher/k3s/k3s.yaml, which k3s rewrites as it renews its certificates.
- name: Add a group that may use kubectl
  ansible.builtin.group:
    name: k3s
    system: true

- name: Put the login user in it
  ansible.builtin.user:
    name: '{{ ansible_facts.env.SUDO_USER | default(ansible_facts.user_id) }}'
    groups: [k3s]
    append: true

- name: Run the server
  ansible.builtin.import_tasks: service.yml

- name: Wait for the API server
  ansible.builtin.command:
    argv: ['{{ k3s_program }}', kubectl, get, --raw=/readyz, --request-timeout=10s]
  register: k3s_answer
  until: k3s_answer is succeeded
  retries: 60
  delay: 3
  changed_when: false

- name: Add kubectl
  ansible.builtin.file:
    path: /usr/local/bin/kubectl
    src: k3s
    state: link
    follow: false
