---
- name: List the nodes in /etc/hosts
  muster_script:
    scripts: [hosts/list-nodes.sh]
    settings:
      node_list: '{{ muster_node_list }}'
      program: "{{ lookup('ansible.builtin.file', role_path ~ '/../hosts/files/muster-nodes.sh') }}"
