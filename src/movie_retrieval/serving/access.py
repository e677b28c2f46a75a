"""Who may reach a server. Histories are personal, so beyond loopback it takes a token."""

import os
import secrets
import socket
from dataclasses import dataclass
from ipaddress import ip_address

from movie_retrieval.errors import InputError

TOKEN_VARIABLE = "MOVIE_RETRIEVAL_TOKEN"


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    token: str | None = None

    def __post_init__(self) -> None:
        if not self.token and not _is_loopback(self.host):
            raise InputError(
                f"Other machines could reach {self.host!r}, and users' histories are personal. "
                f"Set {TOKEN_VARIABLE} to a long random secret, or leave --host at 127.0.0.1."
            )

    @classmethod
    def from_environment(cls, host: str) -> "Access":
        """The token is no option, since other users of a machine can read command lines."""
        return cls(host, os.environ.get(TOKEN_VARIABLE))

    def address(self, port: int) -> str:
        return f"http://[{self.host}]:{port}" if ":" in self.host else f"http://{self.host}:{port}"

    @property
    def host_names(self) -> list[str]:
        """What a Host header may say. Else any web page could read loopback by DNS rebinding."""
        return ["*"] if self.token else [self.host, "localhost", "127.0.0.1", "[::1]"]

    def admits(self, token: str) -> bool:
        return not self.token or secrets.compare_digest(token.encode(), self.token.encode())

    def check_port(self, port: int) -> None:
        """Fail with a remedy, where a server library would fail with a traceback."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            socket.create_server((self.host, port), family=family).close()
        except OSError as error:
            raise InputError(
                f"Cannot listen on {self.host} port {port}: {error.strerror}. "
                "Give another --port or --host."
            ) from error


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
