---
- name: List the nodes in /etc/hosts
  ansible.builtin.blockinfile:
    path: /etc/hosts
    marker: '# {mark} Muster'
    insertbefore: BOF
    block: |
      {% for node in muster_nodes if node.private_ip %}
      {{ node.private_ip }} {{ [node.name | replace('_', '-'), node.name] | unique | join(' ') }}
      {% endfor %}
