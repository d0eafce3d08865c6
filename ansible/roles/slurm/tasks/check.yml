---
# A node that is powered on starts Slurm by itself, so a refusal then would only keep it from its work.
- name: Keep users without sudo from becoming root
  when: slurm_is_new | bool and not muster_resuming | default(false) and slurm_users_without_sudo | length > 0
  block:
    - name: Look for known holes in Slurm and munge
      ansible.builtin.command:
        argv:
          - sh
          - -c
          - "{{ lookup('ansible.builtin.file', 'root-holes.sh') }}"
          - root-holes
          - '{{ ansible_facts.os_family }}'
      register: slurm_holes
      changed_when: false
      check_mode: false

    - name: Refuse a Slurm that lets any user become root
      ansible.builtin.fail:
        msg: |-
          {{ slurm_users_without_sudo | join(', ') }} could become root through {{ slurm_holes.stdout_lines | join(' and ') }}.
          Upgrade to patched packages on this node, use an image such as ubuntu-24.04, or give those users `sudo: true`.
      when: slurm_holes.stdout | length > 0
