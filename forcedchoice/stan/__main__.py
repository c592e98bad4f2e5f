"""`python -m forcedchoice.stan` installs CmdStan if there is none, and compiles the Stan program."""

import sys

from forcedchoice.errors import InputError
from forcedchoice.stan.program import compiled_program
from forcedchoice.stan.toolchain import install_cmdstan

try:
    cmdstan = install_cmdstan()
    print("Preparing the Stan program. The first time, this takes a few minutes.", flush=True)
    compiled_program()
    print(f"The Stan engine is ready, with the CmdStan in {cmdstan.folder}.")
except InputError as error:
    sys.exit(str(error))
