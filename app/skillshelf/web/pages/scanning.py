from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from skillshelf.actions.serving import STEPS, FirstScan
from skillshelf.web.rendering import environment

router = APIRouter()


@router.get("/scanning")
def scanning(request: Request) -> Response:
    """Any page answers with this one while the first scan runs, and it asks for that page again when the scan ends."""
    scan: FirstScan = request.app.state.first_scan
    root = request.scope["root_path"]
    if request.url.path == f"{root}/scanning" and not scan.is_running():
        return Response(headers={"HX-Refresh": "true"})
    return HTMLResponse(environment().get_template("scanning.html").render(scan=scan, steps=STEPS, root=root))
