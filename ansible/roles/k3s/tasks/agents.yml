---
# A machine that the cloud took away leaves its Node, and k3s would refuse the next machine of that name.
- name: Drop the Nodes of machines that have been replaced
  ansible.builtin.shell:
    cmd: |
      set -e
      known=$({{ k3s_program }} kubectl get nodes --no-headers -o custom-columns=N:.metadata.name,P:.spec.providerID)
      while read -r name id; do
        old=$(echo "$known" | awk -v name="$name" '$1 == name && $2 ~ /^muster:/ { print $2 }')
        [ -z "$old" ] || [ "$old" = "muster:///$id" ] || {{ k3s_program }} kubectl delete node "$name" </dev/null
      done
    stdin: |
      {% for name in k3s_joining if name != k3s_server.name %}
      {{ name }} {{ hostvars[name].muster_id }}
      {% endfor %}
  register: k3s_dropped
  changed_when: k3s_dropped.stdout | length > 0
  when: k3s_is_server | bool

- name: See whether the server's overlay uses the private interface
  ansible.builtin.command: grep -q ^flannel-iface /etc/rancher/k3s/config.yaml
  register: k3s_private_overlay
  changed_when: false
  failed_when: false
  check_mode: false
  when: k3s_is_server | bool

# Without pipelining, as with the copy module, Ansible would put the token in a file on the machine that runs it.
- name: Pass the token on in memory
  vars:
    ansible_pipelining: true
    ansible_ssh_pipelining: true
  block:
    # k3s adds its authority's hash to this copy, by which an agent knows the server.
    - name: Read the token
      ansible.builtin.command: cat /var/lib/rancher/k3s/server/agent-token
      register: k3s_token
      changed_when: false
      no_log: true
      when: k3s_is_server | bool

    - name: Install the token
      ansible.builtin.shell:
        cmd: |
          set -e
          umask 077
          read -r token
          [ "$token" = "$(cat {{ k3s_token_file }} 2>/dev/null)" ] && exit 0
          echo "$token" >{{ k3s_token_file }}
          echo changed
        stdin: '{{ hostvars[k3s_server.name].k3s_token.stdout }}'
      register: k3s_token_installed
      changed_when: k3s_token_installed.stdout == 'changed'
      no_log: true
      when: not k3s_is_server | bool and inventory_hostname in k3s_joining

- name: Run the agent
  ansible.builtin.import_tasks: service.yml
  when: not k3s_is_server | bool and inventory_hostname in k3s_joining
