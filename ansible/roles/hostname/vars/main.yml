---
# A pool's name may have an underscore, and a host's may not.
hostname_wanted: "{{ inventory_hostname | replace('_', '-') }}"
