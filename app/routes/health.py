"""Is the service up?"""

from fastapi import APIRouter
from sqlalchemy import select

from biogp.app.service import ServiceOf

router = APIRouter(tags=["operations"])


@router.get("/health")
def health(service: ServiceOf) -> dict[str, str]:
    """200 when the database answers, even with no worker."""
    with service.database.read() as session:
        session.execute(select(1))
    return {"status": "ok"}
