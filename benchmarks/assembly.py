"""How near to the proven bound do assembled forms come, and how long does it take?

autoFC is not run. Its figures are those recorded for version 1.0 on the same banks and rules.
"""

import time

from benchmarks.assembly_banks import PLAIN_RULES, print_header, print_row, public_bank, simulated_bank
from forcedchoice.assembly import AssemblyOptions, assemble
from forcedchoice.assembly.bound import upper_bound
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.rules import Rules
from forcedchoice.assembly.warm_up import warm_up

AUTOFC = {"bank240": "0.669", "bank600": "0.684"}


def main() -> None:
    warm_up()
    banks = {name: public_bank(name) for name in ("bank240", "bank600", "ipip50")}
    for seed, (statements, traits) in enumerate([(100, 4), (400, 10), (1000, 20), (2000, 30), (5000, 30)]):
        banks[f"{statements} x {traits}"] = simulated_bank(statements, traits, seed)
    plain = [
        ("bank240", 40),
        ("bank600", 90),
        ("ipip50", 15),
        ("100 x 4", 25),
        ("400 x 10", 60),
        ("1000 x 20", 150),
        ("2000 x 30", 225),
    ]
    cases = [
        *((name, "plain", PLAIN_RULES | {"blocks": blocks}) for name, blocks in plain),
        *(
            (name, "default", {"blocks": blocks})
            for name, blocks in [*plain[:2], ("ipip50", 25), ("5000 x 30", 300)]
        ),
        ("2000 x 30", "default", {"blocks": 150, "size": 3}),
        ("2000 x 30", "default", {"blocks": 110, "size": 4}),
    ]
    print_header(
        "Bank",
        "Form",
        "Rules",
        "Reliability",
        "Bound",
        "autoFC (recorded)",
        "Seconds",
        "CPU seconds",
        "CPU seconds for the bound",
    )
    for name, rules, request in cases:
        options = AssemblyOptions(**request)
        wall, cpu = time.perf_counter(), time.process_time()
        summary = assemble(banks[name], options)[0].summary
        times = [time.perf_counter() - wall, time.process_time() - cpu]
        cpu = time.process_time()
        bound = upper_bound(Rules(Pool(banks[name], options), options, summary.recipe.defaults))
        print_row(
            name,
            summary.design,
            rules,
            f"{summary.prediction.mean_reliability:.4f}",
            bound and f"{bound:.4f}",
            AUTOFC.get(name) if rules == "plain" else None,
            *(f"{seconds:.1f}" for seconds in times),
            bound and f"{time.process_time() - cpu:.1f}",
        )


if __name__ == "__main__":
    main()
