---
- name: Install Slurm
  ansible.builtin.import_role:
    name: packages
  vars:
    packages_label: Slurm
    packages_from_epel: true
    packages_wanted: >-
      {{ slurm_packages[ansible_facts.os_family].all
         + (slurm_packages[ansible_facts.os_family].controller if slurm_is_controller | bool else [])
         + (slurm_packages[ansible_facts.os_family].worker if slurm_is_worker | bool else []) }}

# Debian's packages make this user, with this uid. EPEL's make none.
- name: Add Slurm's user
  ansible.builtin.shell: |
    getent passwd slurm >/dev/null && exit 0
    groupadd --gid 64030 slurm && useradd --system --uid 64030 --gid slurm --no-create-home --shell /sbin/nologin slurm && echo changed
  register: slurm_user
  changed_when: slurm_user.stdout == 'changed'
  when: ansible_facts.os_family == 'RedHat'
