---
# A package of Apptainer for Debian or Ubuntu, in place of the one that files/packages.sh names.
containers_deb_url: ''
containers_deb_sha256: ''
