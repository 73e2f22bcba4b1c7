"""Reading the dashboard without a browser."""

LATE_PARTS = (
    "/parts/attention",
    "/parts/proposal",
    "/parts/hints",
    "/parts/projects",
    "/parts/trim",
    "/parts/spare-copies",
)


def every_page(client):
    return [*client.app.state.tabs, *LATE_PARTS, "/skills?days=30"]


def get(client, path):
    """As the disk is now."""
    client.app.state.shelf.reconcile()
    return client.get(path).text
