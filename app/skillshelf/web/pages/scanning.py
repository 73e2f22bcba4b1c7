from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from skillshelf.actions.serving import STEPS, FirstScan
from skillshelf.web.rendering import environment

router = APIRouter()


@router.get("/scanning")
def scanning(request: Request, step: int = len(STEPS)) -> Response:
    """Any page answers with this one while the first scan runs, and it asks for that page again after each step."""
    scan: FirstScan = request.app.state.first_scan
    root = request.scope["root_path"]
    if request.url.path == f"{root}/scanning" and not scan.is_running(min(step, len(STEPS))):
        return Response(headers={"HX-Refresh": "true"})
    template, step = environment().get_template("scanning.html"), min(scan.step + 1, max(step, 1), len(STEPS))
    return HTMLResponse(template.render(scan=scan, step=step, steps=STEPS, root=root))
