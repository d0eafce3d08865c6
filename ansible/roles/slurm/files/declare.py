"""Writes the controller's nodes and partitions. It reads the cluster as JSON, and prints shell assignments.

Slurm reads names and hardware only as the controller starts. So a machine that has yet to report is declared with the
hardware of another of its pool and type, and an autoscaled pool's spare names are declared too. A new worker then
usually needs no restart. What is declared for a machine changes only when that machine reports something else.
"""

import json
import os
import re
import shlex
import sys

FIGURES = "/var/spool/slurmctld/muster-figures.json"
MOST_SPARE = 10000


def parse(hardware):
    numbers = dict(re.findall(r"(\w+)=(?:gpu:)?(\d+)", hardware))
    return {
        "layout": hardware.partition(" RealMemory=")[0],
        "cpus": int(numbers["CPUs"]),
        "memory": int(numbers["RealMemory"]),
        "gpus": list(range(int(numbers.get("Gres", 0)))),
    }


def spell(figures):
    gpus = " Gres=gpu:%d" % len(figures["gpus"]) if figures["gpus"] else ""
    return "%s RealMemory=%s%s" % (figures["layout"], figures["memory"], gpus)


def guess(promised, memory_percent):
    """What is not known is set high, so that the partition accepts any job that might fit."""
    cpus, memory, gpus = promised.get("cpus") or 1024, promised.get("memory_mb"), promised.get("gpus")
    return {
        "layout": "CPUs=%d" % cpus,
        "cpus": cpus,
        "memory": memory * memory_percent // 100 if memory else 16777216,
        "gpus": range(16 if gpus is None else gpus),
    }


def node_line(names, settings):
    return "NodeName=%s NodeHostname=%s %s" % (",".join(names), ",".join(names).replace("_", "-"), settings)


def is_declared(node, known):
    return known.get(node["name"], {}).get("machine") == node["id"]


def remember(known, workers, pools, measured):
    def adopt(node, figures):
        promised = pools[node["pool"]].get("autoscale", {})
        figures = dict(figures, machine=node["id"], pool=node["pool"], type=node["type"], promised=promised)
        # The newest come last.
        if known.get(node["name"]) != figures:
            known.pop(node["name"], None)
            known[node["name"]] = figures

    for node in workers:
        if node["name"] in measured:
            adopt(node, parse(measured[node["name"]]))
    alike = {(it["pool"], it.get("type")): it for it in known.values()}
    for node in workers:
        if not is_declared(node, known) and (node["pool"], node["type"]) in alike:
            adopt(node, alike[node["pool"], node["type"]])


def declare_pool(pool, settings, nodes, known, taken, cluster):
    """Gives the pool's lines, the hardware of each of its names, and its partition's line."""
    promised = settings.get("autoscale", {})
    ready = [node for node in nodes if is_declared(node, known)]
    hidden = {node["name"] for node in nodes} - {node["name"] for node in ready}
    if promised:
        # A job that names a node fails once that name leaves the file, so these are the names of the nodes to come.
        numbers = range(1, min(settings["max"], MOST_SPARE) + 1)
        hidden |= {"%s%03d" % (pool, number) for number in numbers} - taken
        taken |= hidden
    if not ready and not hidden:
        hidden = {pool + "-none"}
    # Figures from before the pool's size was edited would keep out jobs that now fit.
    past = [it for it in known.values() if it["pool"] == pool and (not promised or it.get("promised") == promised)]
    model = past[-1] if past else guess(promised, int(float(cluster["memory_percent"])))

    hardware = {name: spell(model) for name in hidden}
    hardware.update((node["name"], spell(known[node["name"]])) for node in ready)
    lines = [node_line([node["name"]], "NodeAddr=%s %s" % (node["private_ip"], hardware[node["name"]])) for node in ready]
    if hidden:
        lines.append("# sinfo hides these. Without them the partition would refuse jobs, and slurmctld may not start.")
        lines.append(node_line(sorted(hidden), "State=FUTURE " + spell(model)))

    is_sized = past or (promised.get("cpus") and promised.get("memory_mb"))
    sized = [known[node["name"]] for node in ready] or ([model] if is_sized else [])
    partition = "PartitionName=%s Nodes=%s Default=%s" % (
        # To Slurm, a partition called default is a list of defaults.
        pool + "-pool" if pool.lower() == "default" else pool,
        ",".join(sorted(hardware)),
        "YES" if pool == cluster["default_partition"] else "NO",
    )
    if sized:
        partition += " DefMemPerCPU=%d" % min(int(it["memory"]) // int(it["cpus"]) for it in sized)
    return lines, hardware, partition


def main():
    cluster = json.load(sys.stdin)
    pools = {name: pool for name, pool in cluster["pools"].items() if "slurm_worker" in pool["groups"]}
    workers = [node for node in cluster["nodes"] if node["pool"] in pools and node["private_ip"]]
    cluster["default_partition"] = str(cluster["default_partition"] or next(iter(pools), ""))
    known = {}
    if os.path.exists(FIGURES):
        with open(FIGURES) as file:
            known = json.load(file)
    remember(known, workers, pools, cluster["measured"])

    lines = ["# Written by Muster."]
    structure = []
    taken = {node["name"] for node in cluster["nodes"]}
    for pool, settings in pools.items():
        nodes = [node for node in workers if node["pool"] == pool]
        own, hardware, partition = declare_pool(pool, settings, nodes, known, taken, cluster)
        lines += ["", *own, partition]
        structure += ["%s %s" % pair for pair in sorted(hardware.items())] + [partition]
    if not pools:
        lines += ["NodeName=none State=FUTURE", "PartitionName=none Nodes=none Hidden=YES"]

    ready = [node for node in workers if is_declared(node, known)]
    batches = [ready[start : start + 500] for start in range(0, len(ready), 500)]
    results = {
        "figures": json.dumps(known, indent=1),
        "conf": "\n".join(lines),
        "structure": "\n".join(structure),
        "addresses": "\n".join(
            "NodeName=%s NodeAddr=%s" % tuple(",".join(node[key] for node in batch) for key in ("name", "private_ip"))
            for batch in batches
        ),
        "former": "\n".join(set(known) - {node["name"] for node in cluster["nodes"]}),
        "declared": json.dumps({node["name"]: spell(known[node["name"]]) for node in ready}),
    }
    for name, text in results.items():
        print("%s=%s" % (name, shlex.quote(text)))


main()
