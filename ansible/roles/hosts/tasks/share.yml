---
# Not a part of main.yml: a user's playbook may leave the server out, whose list would then be old.
- name: Serve the list of nodes
  muster_script:
    scripts: [hosts/size-neighbours.sh, hosts/share-nodes.sh]
    settings:
      server_address: '{{ muster_private_ip }}'
      server_runs: true
      program: "{{ lookup('ansible.builtin.file', 'list-server.py') }}"
  when: inventory_hostname == muster_servers.node_list.name | default('')

- name: Follow the list of nodes
  muster_script:
    scripts: [hosts/size-neighbours.sh, hosts/share-nodes.sh]
    settings:
      server_address: "{{ muster_servers.node_list.private_ip | default('') }}"
      server_runs: '{{ muster_servers.node_list.running | default(false) }}'
      program: ''
  when: inventory_hostname != muster_servers.node_list.name | default('')
