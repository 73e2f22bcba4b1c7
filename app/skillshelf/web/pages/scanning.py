"""Shows the progress of the first scan, in place of a page that has to wait for it."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from skillshelf.actions.serving import STEPS, FirstScan
from skillshelf.web.rendering import environment

router = APIRouter()


@router.get("/scanning")
def poll(request: Request, step: int = len(STEPS)) -> Response:
    """Has the browser ask for its page again once the step that it shows is done."""
    scan: FirstScan = request.app.state.first_scan
    step = min(step, len(STEPS))
    if not scan.is_running(step):
        return Response(headers={"HX-Refresh": "true"})
    return progress_page(request, latest_step=max(step, 1))


def progress_page(request: Request, latest_step: int = len(STEPS)) -> HTMLResponse:
    """Returns the page for the step under way. Steps count from 1."""
    scan: FirstScan = request.app.state.first_scan
    step = min(scan.steps_done + 1, latest_step)
    template = environment().get_template("scanning.html")
    html = template.render(
        root=request.scope["root_path"],
        activity=STEPS[step - 1],
        step=step,
        steps=len(STEPS),
        full_bar=len(STEPS) + 1,  # the bar is not yet full during the last step
        files_read=scan.files_read,
    )
    return HTMLResponse(html)
