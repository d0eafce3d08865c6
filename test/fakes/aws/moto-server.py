"""moto's own server, spared the work that it would repeat for nothing."""
import functools
import gc
import logging

# Most of its start is reading large tables, through which the collector would go again and again.
gc.set_threshold(1_000_000, 50, 100)

from moto import backends, server
from moto.core import responses

# For each request it would list its own folder twice, and every method of the service.
modules = tuple(backends.list_of_moto_modules())
backends.list_of_moto_modules = lambda: modules
responses.method_names_from_class = functools.cache(responses.method_names_from_class)
logging.getLogger("werkzeug").addFilter(lambda record: "HTTP/1.1" not in record.getMessage())

server.main()
