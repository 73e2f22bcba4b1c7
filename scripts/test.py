"""Sets up and runs the tests. Arguments are passed on to pytest."""

import os
import sys

from environment import CHECKOUT, hand_over, set_up

set_up("[dev]")
os.chdir(CHECKOUT)
arguments = sys.argv[1:] or ["-n", "auto", "--maxprocesses", "4"]
hand_over("-m", "pytest", *arguments)
