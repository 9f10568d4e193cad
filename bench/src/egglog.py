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


def run(command):
    return "".join(map(str, graph.run_program(*graph.parse_program(command))))


def search():
    graph.run_program(*graph.parse_program("(run search 1)"))


def seconds_so_far():
    # From the text, since the durations in a `RunReport` of version 13.2 are a thousand times too short.
    return float(re.search(r"Ruleset search: search ([\d.]+)s", run("(print-stats)"))[1])


# Each node of a parsed program has a copy of its text, so the whole at once would take tens of gigabytes.
for line in Path(sys.argv[1]).read_text().splitlines():
    run(line)
search()
rows = re.findall(r"\(matched (\d+ \d+)\)", run("(print-function matched)"))
print(*rows, flush=True)
for count in sys.stdin:
    before = seconds_so_far()
    for _ in range(int(count)):
        search()
    print(seconds_so_far() - before, flush=True)
