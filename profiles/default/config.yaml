# Snakemake reads this profile on its own. docs/methods/architecture.md gives the reasons.

# Each file carries a key of its input, settings and code, and the planner compares those.
rerun-triggers: mtime
drop-metadata: true
# Every write is atomic, so a killed job leaves nothing incomplete.
ignore-incomplete: true
# The results folder has its own lock, which ends with the process that holds it.
nolock: true
scheduler: greedy
show-failed-logs: true
# The planner has looked at the results already, so Snakemake need not list their folders.
max-inventory-time: 0
