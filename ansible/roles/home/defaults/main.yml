---
home_shared: true
# Without systemd, bg and nofail are what let a node boot before its server does.
home_mount_options: vers=4,hard,bg,nofail,_netdev
