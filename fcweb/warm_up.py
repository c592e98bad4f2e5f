"""`python -m fcweb.warm_up` compiles the numba kernels at set-up, so that no user waits for the compiler."""

from pkgutil import resolve_name

from tqdm import tqdm

# Each function runs its area's kernels once on a tiny problem, with every argument type that real use has.
WARM_UPS: list[str] = [
    "forcedchoice.thurstonian.warm_up:warm_up",
    "forcedchoice.assembly.warm_up:warm_up",
    "forcedchoice.graded.warm_up:warm_up",
]

if __name__ == "__main__":
    for name in tqdm(WARM_UPS, "Compiling the numerical kernels", disable=None, leave=False):
        resolve_name(name)()
