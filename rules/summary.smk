# From a run's results to its summaries, its list of exclusions and its bundle.

from paralin.report.settings import public_settings

EXCLUDED = expand("corpora/{corpus}/excluded/scan.parquet", corpus=study.used_corpora) + expand(
    "corpora/{corpus}/excluded/{stage}.parquet", corpus=study.vowel_corpora, stage=["alignment", "vowels"]
)
PAGE_INPUTS.update(
    summary="bundle.zip",
    excluded="excluded.csv",
    utterances=expand("corpora/{corpus}/utterances.parquet", corpus=study.vowel_corpora),
    phones=expand("corpora/{corpus}/phones.parquet", corpus=study.vowel_corpora),
)
# The list covers both studies, so the target of one of two does not wait for it.
OWN_EXCLUDED = ["excluded.csv"] if len(OUTLINE.parts) == 1 else []

if study.vowels:
    RESULTS_OF["vowels"] = VOWEL_RESULTS + OWN_EXCLUDED

    rule summarise_vowels:
        input:
            results=[path for analysis in ANALYSES for path in vowel_results(analysis)],
            controls=VOWEL_CONTROLS,
            sample="units/main/sample.csv",
            encoders=[encoder_record(analysis.encoder) for analysis in ANALYSES.values()],
            codebooks=expand(
                "units/{analysis}/k{k}/codebook.json", analysis=ANALYSES, k=study.vowels.clusters
            ),
            alignments=expand("corpora/{corpus}/alignment.json", corpus=study.vowel_corpora),
            phone_maps=expand("corpora/{corpus}/phone_map.csv", corpus=study.vowel_corpora),
        output:
            summary="summary/vowels.zip",
        log:
            "logs/report/summarise_vowels.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **job(
                "summarise_vowels",
                outline=OUTLINE.only("vowels"),
                seeds=[analysis.seed for analysis in ANALYSES.values()],
            ),
        shell:
            "{params.command} {log:q}"


if study.dialogue:
    RESULTS_OF["dialogue"] = [*DIALOGUE_RESULTS, DIALOGUE_PREDICTIONS, *OWN_EXCLUDED]
    EXCLUDED.append(DIALOGUE_EXCLUDED)

    rule summarise_dialogue:
        input:
            results=DIALOGUE_RESULTS,
            encoders=[encoder_record(study.dialogue.encoder)] if study.dialogue.uses_speech else [],
        output:
            summary="summary/dialogue.zip",
        log:
            "logs/report/summarise_dialogue.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **job("summarise_dialogue", outline=OUTLINE.only("dialogue")),
        shell:
            "{params.command} {log:q}"


rule list_exclusions:
    input:
        stages=EXCLUDED,
    output:
        excluded="excluded.csv",
    log:
        "logs/report/excluded.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **job("excluded"),
    shell:
        "{params.command} {log:q}"


rule pack_bundle:
    input:
        summaries=expand("summary/{part}.zip", part=OUTLINE.parts),
        corpora=expand("corpora/{corpus}/corpus.json", corpus=OUTLINE.corpora),
        excluded="excluded.csv",
    output:
        bundle="bundle.zip",
    log:
        "logs/report/bundle.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **job("bundle", outline=OUTLINE, settings=public_settings(study), logs="logs"),
    shell:
        "{params.command} {log:q}"
