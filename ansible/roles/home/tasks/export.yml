---
# To the nodes by address, as a subnet may hold strangers. Root is not squashed: Ansible works as root in the login's home.
- name: List the nodes that may mount /home
  ansible.builtin.blockinfile:
    path: /etc/exports
    create: true
    mode: '0644'
    marker: '# {mark} Muster'
    block: |
      {% for node in muster_nodes if node.private_ip and node.name != home_server %}
      /home {{ node.private_ip }}(rw,sync,no_root_squash,no_subtree_check)
      {% endfor %}

- name: Run the NFS server
  ansible.builtin.service:
    name: nfs-server
    state: started
    enabled: true
  when: home_is_new | bool

- name: Export to those nodes
  ansible.builtin.command: exportfs -ra
  changed_when: false
