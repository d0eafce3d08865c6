---
- name: Compose slurm.conf on the controller
  when: slurm_is_controller | bool
  block:
    - name: Make the controller's folder
      ansible.builtin.file:
        path: /var/spool/slurmctld
        state: directory
        owner: slurm
        group: slurm
        mode: '0750'
      when: slurm_is_new | bool

    - name: Recall the workers' figures
      ansible.builtin.command:
        argv: [cat, '{{ slurm_figures_file }}']
      register: slurm_recalled
      changed_when: false
      failed_when: false
      check_mode: false

    - name: Add the figures that were just measured
      ansible.builtin.set_fact:
        slurm_known: '{{ slurm_recalled.stdout | default("{}", true) | from_json | combine(dict(measured | zip(figures))) }}'
      vars:
        measured: >-
          {{ groups.slurm_worker | default([]) | map('extract', hostvars) | selectattr('slurm_figures', 'defined')
             | map(attribute='inventory_hostname') | list }}
        figures: "{{ measured | map('extract', hostvars, 'slurm_figures') | list }}"

    - name: Remember the figures, for when a worker is off
      ansible.builtin.copy:
        dest: '{{ slurm_figures_file }}'
        content: '{{ slurm_known | to_nice_json }}'
        mode: '0644'

    - name: Compose slurm.conf
      ansible.builtin.set_fact:
        slurm_conf: "{{ lookup('ansible.builtin.template', 'slurm.conf.j2') }}"

- name: Write slurm.conf
  ansible.builtin.copy:
    dest: /etc/slurm/slurm.conf
    content: '{{ hostvars[slurm_controller.name].slurm_conf }}'
    mode: '0644'

# Before 23.11, a change to the list of nodes needs every daemon restarted. Jobs run on through that in any version.
- name: Run the controller
  ansible.builtin.import_role:
    name: daemon
  vars:
    daemon_name: slurmctld
    # A new machine with a removed one's name and address changes only the figures.
    daemon_files: [/etc/slurm/slurm.conf, '{{ slurm_figures_file }}']
  when: slurm_is_controller | bool

- name: Run the workers
  ansible.builtin.import_role:
    name: daemon
  vars:
    daemon_name: slurmd
    daemon_files: [/etc/slurm/slurm.conf, /etc/slurm/gres.conf, /etc/slurm/cgroup.conf]
  when: slurm_is_worker | bool and slurm_has_home | bool
