---
# These tasks need no Python, which a playbook of ElastiCluster's installs only later.
# As the login user, since sudo drops SSH_CONNECTION. A node that is set up and does not answer holds up no other.
- name: See where Muster connects from
  ansible.builtin.raw: sh -c 'echo "connection=$SSH_CONNECTION"; [ ! -e /usr/local/sbin/muster-firewall ] || echo firewall=present'
  become: false
  vars:
    ansible_become: false
  register: firewall_found
  changed_when: false
  ignore_unreachable: true

- name: Check that each new node answered
  ansible.builtin.fail:
    msg: '{{ firewall_found.msg }}'
  when: firewall_found is unreachable and 'muster_new' in group_names

- name: Let in only the cluster and ssh_from
  ansible.builtin.raw: >-
    {{ firewall_settings | map('quote') | join(' ') }}
    sh -c {{ query('ansible.builtin.file', role_path ~ '/../../functions.sh', 'set-firewall.sh') | join(firewall_newline) | quote }}
  vars:
    firewall_newline: "\n"
    firewall_settings:
      - env
      - CLUSTER={{ muster_cluster }}
      - muster_connection={{ firewall_found.stdout | regex_findall('connection=([^\r\n]*)') | last }}
      - PUBLIC_IP={{ muster_public_ip or '' }}
      - SSH_FROM={{ muster_firewall.ssh_from | join(' ') }}
      - NODES={{ muster_firewall.nodes | join(' ') }}
      - TRUSTED={{ [muster_firewall.subnets, firewall_trusted_ranges] | flatten | join(' ') }}
      - OPEN_PORTS={{ [firewall_open_ports] | flatten | join(' ') }}
  register: firewall_set
  changed_when: "'firewall=changed' in firewall_set.stdout"
  when: firewall_found is reachable and firewall_enabled | bool

- name: Take the firewall down
  ansible.builtin.raw: /usr/local/sbin/muster-firewall remove
  changed_when: true
  when: firewall_found is reachable and not firewall_enabled | bool and 'firewall=present' in firewall_found.stdout
