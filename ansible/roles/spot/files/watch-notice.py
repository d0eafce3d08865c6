"""Empties a spot worker that its cloud has given notice. Usage: watch-notice.py METADATA_URL NODE

The provider's own `is_given_notice(fetch)` follows this text, and then a call of `main`.
"""

import subprocess
import sys
import time
import urllib.error
import urllib.request

# Azure's notice is 30 seconds.
PAUSE_SECONDS = 2
# A proxy would answer for its own machine.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(path, headers, method="GET"):
    """The reply's text, or None if there is no such document. Azure takes up to two minutes over its first reply."""
    request = urllib.request.Request(sys.argv[1] + path, headers=headers, method=method)
    try:
        with OPENER.open(request, timeout=150) as reply:
            return reply.read().decode()
    except urllib.error.HTTPError as error:
        if error.code != 404:
            raise
        return None


def slurm(*words):
    return subprocess.check_output(words, universal_newlines=True, timeout=20)


def vacate(node):
    # The mark lets the machine that next has this name take jobs. A person's drain must outlast this one.
    if not slurm("sinfo", "--all", "--noheader", "--Node", "--nodes=" + node, "--states=drain", "--format=%N").strip():
        slurm("scontrol", "update", "NodeName=" + node, "State=DRAIN", "Reason=muster: spot notice")
    # One task of an array has the array's own number, by which Slurm would requeue all of them. %i is as in 12_3.
    jobs = slurm("squeue", "--all", "--noheader", "--nodelist=" + node, "--states=running,suspended", "--format=%i")
    for job in jobs.split():
        # Slurm refuses for an interactive job, or one with --no-requeue. Those run for as long as the machine does.
        # A part of a heterogeneous job, as in 12+1, is requeued only with the whole.
        subprocess.call(["scontrol", "requeue", job.partition("+")[0]], stderr=subprocess.DEVNULL, timeout=20)


def main(is_given_notice):
    said = None
    while True:
        try:
            news = "No notice."
            if is_given_notice(fetch):
                vacate(sys.argv[2])
                news = "The cloud is taking this machine back. It is drained, and its jobs are requeued."
        except Exception as error:
            news = "Trying again after: %s" % error
        if news != said:
            print(news, flush=True)
        said = news
        time.sleep(PAUSE_SECONDS)
