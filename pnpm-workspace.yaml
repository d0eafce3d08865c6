packages:
  - packages/*
  - test

# Its binary comes in a package of its own, so its install script has nothing to do.
allowBuilds:
  esbuild: false

# Version 2 uses `url.parse` and `punycode`, of which later releases of Node warn on the user's terminal.
overrides:
  '@kubernetes/client-node>node-fetch': ^3.3.2
