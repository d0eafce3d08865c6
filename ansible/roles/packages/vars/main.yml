---
packages_query:
  Debian: [dpkg-query, --show, '--showformat=${db:Status-Status}\n']
  RedHat: [rpm, --query, --queryformat, 'installed\n']
packages_needs_epel: "{{ packages_from_epel | bool and ansible_facts.distribution != 'Fedora' }}"
