---
- name: Have firewalld trust the cluster's subnet, and what its gateway leads to
  muster_script:
    scripts: [firewall/trust-ranges.sh]
    settings:
      ranges: '{{ [muster_subnet] + (firewall_joined_ranges if muster_gateway is defined else []) }}'
  when: muster_subnet | default('', true) | length > 0
