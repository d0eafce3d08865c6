---
# Clusters and laptops join a hub without this cluster being set up again, so their ranges cannot be listed.
firewall_joined_ranges: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10]

# These are for the firewall that enforces ssh_from where the cloud does not.
firewall_enabled: true
firewall_open_ports: []
firewall_trusted_ranges: []
