---
- name: List the nodes in /etc/hosts
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('ansible.builtin.file', 'list-nodes.sh') }}"]
    stdin: |
      {% for node in muster_nodes if node.private_ip %}
      {{ node.private_ip }} {{ [node.name | replace('_', '-'), node.name] | unique | join(' ') }}
      {% endfor %}
  register: hosts_listed
  changed_when: hosts_listed.stdout | length > 0
