---
home_shared: true
# With bg and nofail, a node that boots before the server does lets people in to its own /home meanwhile.
home_mount_options: vers=4,hard,bg,nofail,_netdev
