---
k3s_version: v1.34.1+k3s1
k3s_releases: https://github.com/k3s-io/k3s/releases/download
# Of the program itself. Without it, the release's own list of checksums is used.
k3s_sha256: ''
# From the private block that the cluster's network is not in. A /14 has room for 1,024 nodes.
k3s_pod_range: "{{ '172.24.0.0/14' if k3s_server.private_ip is match('10[.]') else '10.44.0.0/14' }}"
k3s_service_range: "{{ '172.28.0.0/16' if k3s_server.private_ip is match('10[.]') else '10.43.0.0/16' }}"
# Further keys for config.yaml.
k3s_server_config: {}
k3s_agent_config: {}
