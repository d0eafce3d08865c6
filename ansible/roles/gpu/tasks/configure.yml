---
- name: Load NVIDIA's driver
  muster_script:
    scripts: [gpu/load-driver.sh]
    settings:
      find_gpus: "{{ lookup('ansible.builtin.file', 'find-gpus.sh') }}"
