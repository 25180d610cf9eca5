# Needs `pip install "wildact[slurm]"`. Add your site's account and partition here, or on the
# command line: --default-resources slurm_account=... slurm_partition=...
executor: slurm
jobs: 100
# Memory and time double with each try.
retries: 2
# Shared file systems can be slow to show another node's files.
latency-wait: 60
