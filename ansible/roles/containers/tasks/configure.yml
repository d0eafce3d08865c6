---
- name: Check that users can run containers
  muster_script:
    scripts: [containers/check.sh]
