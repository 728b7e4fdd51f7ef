"""Tables, figures, the report and the bundle, and the targets that ask for them."""


localrules:
    vowels,
    dialogue,
    report,


def vowel_inputs(wildcards):
    analyses = study.vowels.analyses(study.seed) if study.vowels else []
    return [path for analysis in analyses for path in vowel_results(analysis)]


def dialogue_inputs(wildcards):
    return DIALOGUE_RESULTS if study.dialogue else []


rule vowels:
    input:
        vowel_inputs,


rule dialogue:
    input:
        dialogue_inputs,


rule report:
    input:
        vowel_inputs,
        dialogue_inputs,
