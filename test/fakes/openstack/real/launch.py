"""Usage: launch.py serve|manage CONFIG 'MODULE [ARGUMENT...]'...

Runs programs of one OpenStack project: `serve` all at once, each with its own log, and `manage` one after another.
Importing a project takes seconds, so that is done once, and each program is a fork.
"""
import functools
import gc
import importlib
import io
import os
import sys

gc.set_threshold(200_000, 50, 100)
mode, config, *lines = sys.argv[1:]
commands = [line.split() for line in lines]
# These come before every other library, because they patch Python for eventlet.
mains = {module: importlib.import_module(module).main for module, *_ in commands}


def hasten():
    import sqlalchemy
    from oslo_db.sqlalchemy import engines
    from oslo_service import service
    from sqlalchemy.orm import RelationshipProperty, strategies

    # Otherwise most queries are compiled anew each time.
    sqlalchemy.types.TypeDecorator.cache_ok = True
    sqlalchemy.create_engine = functools.partial(sqlalchemy.create_engine, query_cache_size=20_000)
    # The same rows, by a far simpler query. Building the other kind is most of Neutron's work.
    RelationshipProperty.strategy_for(lazy="subquery")(strategies.SelectInLoader)
    # This database drops no connection, so none needs trying before it is used.
    engines._connect_ping_listener = lambda *args: None
    # A parent would look at its workers a hundred times a second.
    service.ProcessLauncher.__init__.__defaults__ = (1, "reload")
    if "nova.cmd.api_os_compute" in mains:
        from nova.network import security_group_api

        # For each look at a server, Nova would ask Neutron for its security groups, which Muster does not read.
        security_group_api.get_instances_security_groups_bindings = lambda *args, **kwargs: {}


def upload_snapshots():
    """Nova's fake driver would leave a server's image queued for ever. This one sends zeros."""
    from nova.image import glance
    from nova.virt import fake

    def snapshot(driver, context, instance, image_id, update_task_state):
        update_task_state(task_state="image_uploading")
        formats = {"disk_format": "raw", "container_format": "bare"}
        glance.API().update(context, image_id, formats, io.BytesIO(bytes(1024)))

    fake.FakeDriver.snapshot = snapshot


if mode == "serve":
    hasten()
if "nova.cmd.compute" in mains:
    upload_snapshots()
gc.freeze()
for module, *arguments in commands:
    child = os.fork()
    if child == 0:
        if "eventlet.hubs" in sys.modules:
            # Forks must not share one epoll.
            sys.modules["eventlet.hubs"].use_hub()
        if mode == "serve":
            log = os.open(f"log/{module}", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            os.dup2(log, 1)
            os.dup2(log, 2)
        sys.argv = [module, "--config-file", config, *arguments]
        sys.exit(mains[module]())
    if mode == "manage" and os.waitpid(child, 0)[1] != 0:
        sys.exit(f"{module} {' '.join(arguments)} failed")
