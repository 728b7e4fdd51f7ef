# What a user can ask for by name.


include: "functions/targets.smk"


rule report:
    input:
        after_scans(["report.html"], *map(all_files_of, OUTLINE.parts)),


for part in OUTLINE.parts:

    rule:
        name:
            part
        input:
            after_scans(all_files_of(part)),


if study.bundle is None:

    rule align:
        input:
            after_scans(expand("corpora/{corpus}/phones.parquet", corpus=study.vowel_corpora)),

    rule features:
        input:
            after_scans(all_features),

    rule bundle:
        input:
            after_scans(["bundle.zip"]),
