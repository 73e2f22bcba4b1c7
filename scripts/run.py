"""Sets up and runs skillshelf. Arguments are passed on."""

import sys

from environment import hand_over, set_up

set_up()
hand_over("-P", "-m", "skillshelf", *sys.argv[1:])
