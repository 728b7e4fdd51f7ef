def after_scans(*wanted):
    """A target's inputs, which stay out of the plan until every corpus that was scanned before is up to date.

    Snakemake never takes back its verdict on a job that stood behind a checkpoint. Without this, a scan that
    changed nothing would still fit every codebook and train every model again.
    """
    scans = {corpus: expand(rules.scan.output, corpus=corpus) for corpus in study.used_corpora}
    scanned = [corpus for corpus in scans if (RESULTS / "corpora" / corpus / "shards.json").exists()]

    def files(wildcards):
        for corpus in scanned:
            checkpoints.scan.get(corpus=corpus)
        return [path for part in wanted for path in (part() if callable(part) else part)]

    return [*scans.values(), files]
