---
- name: Watch for a spot notice
  muster_script:
    scripts: [spot/watch.sh]
    settings:
      notice_check: "{{ muster_notice_check | default('') }}"
      program: "{{ lookup('ansible.builtin.file', 'watch-notice.py') }}"
      spot_metadata_url: '{{ spot_metadata_url }}'
      node_name: '{{ inventory_hostname }}'
