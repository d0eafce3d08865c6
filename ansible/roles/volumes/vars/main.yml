---
# A folder's volume goes before that of a folder inside it.
volumes_to_mount: "{{ muster_volumes | selectattr('mount') | sort(attribute='mount', case_sensitive=true) | list }}"
