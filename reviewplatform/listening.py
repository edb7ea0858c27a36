"""Where the web server listens, and how people reach it."""

import errno
import socket
import time
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from apps.matters.signals import web_starting
from reviewplatform.starting import start_django
from reviewplatform.supervisor import die_with_parent


@dataclass(frozen=True)
class Listener:
    ip: IPv4Address | IPv6Address
    port: int

    @property
    def host(self) -> str:
        """As written in a URL."""
        if self.ip.is_unspecified:
            return socket.gethostname()
        return f"[{self.ip}]" if self.ip.version == 6 else str(self.ip)

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}"

    def wait_for_answer(self) -> None:
        loopback = "::1" if self.ip.version == 6 else "127.0.0.1"
        target = loopback if self.ip.is_unspecified else str(self.ip)
        while True:
            time.sleep(0.1)
            with suppress(OSError, HTTPException), closing(HTTPConnection(target, self.port, timeout=30)) as client:
                client.request("GET", "/", headers={"Host": "localhost"})
                client.getresponse()
                return


def add_listener_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (default: %(default)s)")
    parser.add_argument("--port", type=_port, default=8000, help="(default: %(default)s)")


def free_listener(host: str, port: int) -> Listener:
    """Granian binds with SO_REUSEPORT, so without this check two sites would silently share a port."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server(address, family=family).close()
    except UnicodeError as error:
        raise CommandError(f"{host!r} is not a host name or an address.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is in use. Stop what uses it, or choose another with --port.") from error
        raise CommandError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
    return Listener(ip_address(address[0]), port)


def load_application(listener: Listener) -> Any:
    """Runs in each of the server's processes. Granian's own loader would import from the working folder."""
    die_with_parent()
    start_django()
    from reviewplatform.wsgi import application

    # Open to a network with no public URL, the site cannot know by which names people will reach it.
    by_any_name = not listener.ip.is_loopback and not settings.PUBLIC_URL
    settings.ALLOWED_HOSTS.append("*" if by_any_name else listener.host)
    web_starting.send(None)
    return application


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)
