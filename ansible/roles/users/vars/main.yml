---
# A uid that follows from the name is the same on every node, whatever the list's order and whenever the node came.
users_uid: "{{ item.uid | default(20000 + (item.name | hash('sha256'))[:8] | int(base=16) % 40000) }}"
users_has_homes: "{{ not home_shared | bool or home_server in ['', inventory_hostname] }}"
