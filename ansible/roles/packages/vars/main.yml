---
packages_query:
  Debian: [dpkg-query, --show, '--showformat=${db:Status-Status}\n']
  RedHat: [rpm, --query, --queryformat, 'installed\n']
