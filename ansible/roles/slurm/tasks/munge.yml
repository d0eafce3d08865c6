---
# The key that the package made may have been baked into an image, and so be known to other clusters.
# Without pipelining, as with the copy module, Ansible would put the key in a file on the machine that runs it.
- name: Pass the key on in memory
  vars:
    ansible_pipelining: true
    ansible_ssh_pipelining: true
  block:
    - name: Make this cluster's munge key
      ansible.builtin.shell: |
        set -e
        key={{ slurm_key_file | quote }}
        [ -d "${key%/*}" ] || install -d -o slurm -g slurm -m 750 "${key%/*}"
        umask 077
        # A cluster that an earlier release set up has its key there.
        [ -s "$key" ] || [ ! -s "/etc/munge/${key##*/}" ] || mv "/etc/munge/${key##*/}" "$key"
        [ -s "$key" ] || { head -c 128 /dev/urandom >"$key.new"; mv "$key.new" "$key"; }
        base64 -w0 "$key"
      register: slurm_key
      changed_when: false
      when: slurm_is_controller | bool
      no_log: true

    - name: Install the munge key
      ansible.builtin.shell:
        cmd: |
          set -e
          umask 077
          cd /etc/munge
          base64 -d >munge.key.new
          if [ "$(sha256sum <munge.key.new)" = "$(sha256sum <munge.key)" ]; then rm munge.key.new; exit 0; fi
          chown munge:munge munge.key.new
          mv munge.key.new munge.key
          echo changed
        stdin: '{{ hostvars[slurm_controller.name].slurm_key.stdout }}'
      register: slurm_key_installed
      changed_when: slurm_key_installed.stdout == 'changed'
      no_log: true

- name: Run munge
  ansible.builtin.import_role:
    name: daemon
  vars:
    daemon_name: munge
    daemon_files: [/etc/munge/munge.key]
