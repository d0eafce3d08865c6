---
packages_from_epel: false
packages_epel_release: epel-release
# Some of EPEL's packages need this repository, which is off by default.
packages_builder_repo: "{{ 'powertools' if ansible_facts.distribution_major_version == '8' else 'crb' }}"
