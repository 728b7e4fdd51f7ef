from snakemake.utils import min_version

min_version("9.27")


include: "rules/study.smk"


if study.bundle is None:

    include: "rules/synthesis.smk"
    include: "rules/corpora.smk"
    include: "rules/alignment.smk"
    include: "rules/features.smk"


if study.vowels:

    include: "rules/units.smk"
    include: "rules/vowels.smk"


if study.dialogue:

    include: "rules/dialogue.smk"


include: "rules/report.smk"
include: "rules/targets.smk"


rule all:
    default_target: True
    input:
        rules.report.input,
