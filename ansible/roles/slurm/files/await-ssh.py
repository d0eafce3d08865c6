"""Prints the addresses that accept a connection, as soon as any does. Usage: PROGRAM PORT SECONDS <ADDRESSES"""

import resource
import selectors
import socket
import sys
import time

port, deadline = int(sys.argv[1]), time.monotonic() + float(sys.argv[2])
addresses = sys.stdin.read().split()
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
# At most 2,000 attempts a second.
pause = max(0.05, len(addresses) / 2000)

answering = []
while not answering and time.monotonic() < deadline:
    with selectors.DefaultSelector() as selector:
        attempts = {socket.socket(): address for address in addresses}
        for attempt, address in attempts.items():
            attempt.setblocking(False)
            attempt.connect_ex((address, port))
            selector.register(attempt, selectors.EVENT_WRITE)
        time.sleep(pause)
        for key, _ in selector.select(0):
            try:
                key.fileobj.getpeername()
                answering.append(attempts[key.fileobj])
            except OSError:
                pass
        for attempt in attempts:
            attempt.close()
print("@answering", *answering)
