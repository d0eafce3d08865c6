packages:
  - packages/*
  - test

# Its binary comes in a package of its own, so its install script has nothing to do.
allowBuilds:
  esbuild: false
