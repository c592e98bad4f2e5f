"""`python -m forcedchoice.stan` installs CmdStan if there is none."""

import sys

from forcedchoice.errors import InputError
from forcedchoice.stan.toolchain import install_cmdstan

try:
    print(f"The Stan engine is ready, with the CmdStan in {install_cmdstan().folder}.")
except InputError as error:
    sys.exit(str(error))
