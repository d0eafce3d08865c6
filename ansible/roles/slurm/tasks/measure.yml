---
# NVIDIA's device files appear only once something has used the driver.
- name: Count CPUs, memory and GPUs
  ansible.builtin.shell: |
    set -e
    nvidia-smi -L >/dev/null 2>&1 || true
    slurmd -C
    pattern={{ slurm_gpu_devices | quote }}
    for device in $pattern; do [ ! -c "$device" ] || echo "Device=$device"; done
    [ -d /run/systemd/system ] || exit 0
    echo Init=systemd
    [ -e /sys/fs/cgroup/cgroup.controllers ] || exit 0
    for plugin in /usr/lib/*/slurm-wlm/cgroup_v2.so /usr/lib64/slurm/cgroup_v2.so; do [ ! -e "$plugin" ] || echo Cgroups=v2; done
  register: slurm_hardware
  changed_when: false
  check_mode: false

- name: Note the figures
  ansible.builtin.set_fact:
    slurm_figures:
      machine: '{{ muster_id }}'
      pool: '{{ muster_pool }}'
      promised: '{{ muster_pools[muster_pool].autoscale | default({}) }}'
      layout: "{{ slurm_hardware.stdout | regex_findall('(?:CPUs|Boards|SocketsPerBoard|CoresPerSocket|ThreadsPerCore)=[0-9]+') | join(' ') }}"
      cpus: "{{ slurm_hardware.stdout | regex_findall('CPUs=([0-9]+)') | first }}"
      # Slurm drains a node with less than it was said to have, as after a new kernel.
      memory: "{{ slurm_hardware.stdout | regex_findall('RealMemory=([0-9]+)') | first | int * slurm_memory_percent | int // 100 }}"
      cgroups: "{{ 'Cgroups=v2' in slurm_hardware.stdout_lines }}"
      gpus: "{{ slurm_hardware.stdout | regex_findall('Device=(.+)') }}"

- name: Describe the worker's GPUs and control groups
  ansible.builtin.template:
    src: '{{ item }}.j2'
    dest: /etc/slurm/{{ item }}
    mode: '0644'
  loop: [gres.conf, cgroup.conf]
