# The synthetic corpora of the demo.


localrules:
    synthesise,


rule synthesise:
    output:
        folder=directory("corpora/{corpus}/source"),
    log:
        "logs/synthesise/{corpus}.log",
    conda:
        ENVIRONMENT
    params:
        **job("synthesise", language=lambda wildcards: study.corpora[wildcards.corpus].language or "en"),
    shell:
        "{params.command} {log:q}"
