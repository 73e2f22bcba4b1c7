"""The installed hook: `python -m skillshelf.router PURPOSE AGENT DATA_FOLDER`, with the agent's event on its input."""

import json
import os
import sys

from skillshelf.router.hook import Hook


def main() -> None:
    """Prints the answer, if there is one. Whatever goes wrong, it exits 0, so that the prompt goes on."""
    try:
        purpose, agent, data_folder = sys.argv[1:]
        event = json.load(sys.stdin.buffer)
        answer = Hook(purpose, agent, data_folder, event).answer()
        if answer:
            print(json.dumps(answer), flush=True)
    except Exception as error:
        print(f"skillshelf: {error!r}", file=sys.stderr, flush=True)
    os._exit(0)  # tidying up would only keep the prompt waiting


if __name__ == "__main__":
    main()
