---
packages_from_epel: false
packages_epel_release: epel-release
# Some of EPEL's packages need this repository, which is off by default. Empty for crb, or powertools on release 8.
packages_builder_repo: ''
