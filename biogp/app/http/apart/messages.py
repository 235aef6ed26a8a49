"""What the API and a helper process tell each other. Bodies go in files that have no name."""

from pydantic import BaseModel
from starlette.types import Scope

Headers = list[tuple[str, str]]


class Call(BaseModel):
    scheme: str
    method: str
    path: str
    query: str
    headers: Headers
    owner: str

    @classmethod
    def of(cls, scope: Scope) -> Call:
        """Without `Prefer`: it is the API that waits."""
        return cls(
            scheme=scope["scheme"],
            method=scope["method"],
            path=scope["path"],
            query=scope["query_string"].decode("latin-1"),
            headers=[each for each in decoded(scope["headers"]) if each[0] != "prefer"],
            owner=scope["owner"],
        )

    def scope(self) -> Scope:
        return {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.4"},
            "http_version": "1.1",
            "scheme": self.scheme,
            "method": self.method,
            "path": self.path,
            "query_string": self.query.encode("latin-1"),
            "headers": encoded(self.headers),
            "owner": self.owner,
        }


class Reply(BaseModel):
    status: int = 500
    headers: Headers = []
    route: str | None = None
    queued: int = 0  # jobs, for which the API wakes workers


def decoded(headers: list[tuple[bytes, bytes]]) -> Headers:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers]


def encoded(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
