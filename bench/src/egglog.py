"""Runs the egglog program in the file that is named, and then answers the benchmark.

It first writes the rule and the class of each match on one line. For each count that it then reads,
it searches so many times, and writes the seconds that egglog itself reports for the searches.
"""

import re
import sys
from pathlib import Path

from egglog.bindings import EGraph

# Or else a second search would look only at what is new, which is nothing.
graph = EGraph(seminaive=False)
graph.run_program(*graph.parse_program(Path(sys.argv[1]).read_text()))
search = graph.parse_program("(run search 1)")
graph.run_program(*search)
(table,) = graph.run_program(*graph.parse_program("(print-function matched)"))
print(*(" ".join(row) for row in re.findall(r"\(matched (\d+) (\d+)\)", str(table))), flush=True)
for count in sys.stdin:
    reports = (graph.run_program(*search)[0].report for _ in range(int(count)))
    print(sum(it.search_and_apply_time_per_ruleset["search"].total_seconds() for it in reports), flush=True)
