---
- name: Mount the local disks on /scratch
  muster_script:
    scripts: [scratch/set-up.sh]
    settings:
      scratch_models: '{{ scratch_models }}'
      program: "{{ lookup('ansible.builtin.file', 'muster-scratch.sh') }}"
