packages:
  - packages/*
  - test
