"""Sends the list of nodes to each listed node that connects, and again whenever it changes. Usage: PROGRAM PORT"""

import os
import socketserver
import sys
import threading
import time

PATH = "/var/lib/muster/nodes"
changed = threading.Condition()
current = {"line": b"", "addresses": set()}


class Follower(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.settimeout(30)
        sent = None
        while True:
            with changed:
                changed.wait_for(lambda: current["line"] != sent, 5)
                if self.client_address[0] not in current["addresses"]:
                    return
                news, sent = (b"" if current["line"] == sent else current["line"]), current["line"]
            try:
                self.request.sendall(news + b"\n")
            except OSError:
                return


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 4096


def watch():
    seen = None
    while True:
        status = os.stat(PATH)
        if (status.st_ino, status.st_mtime_ns) != seen:
            seen = (status.st_ino, status.st_mtime_ns)
            with open(PATH) as file:
                lines = file.read().splitlines()
            with changed:
                current["line"] = ";".join(lines).encode()
                current["addresses"] = {line.split()[1] for line in lines if line.startswith("host ")}
                changed.notify_all()
        time.sleep(0.2)


server = Server(("", int(sys.argv[1])), Follower)
threading.Thread(target=server.serve_forever, daemon=True).start()
watch()
