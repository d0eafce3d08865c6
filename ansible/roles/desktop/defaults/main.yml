---
desktop_user: '{{ ansible_facts.env.SUDO_USER | default(ansible_facts.user_id) }}'
desktop_geometry: 1600x900
