---
- name: Install Xfce and TigerVNC
  ansible.builtin.import_role:
    name: packages
  vars:
    packages_label: Xfce and TigerVNC
    packages_from_epel: true
    packages_wanted: '{{ desktop_family.packages }}'
