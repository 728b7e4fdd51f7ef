# Tables, figures and the report. They are made from summaries alone, whether a run or a bundle gives those.

from paralin.report.catalogue import figures_of, tables_of
from paralin.report.manifest import bundle_digest, read_manifest
from paralin.report.outline import outline_of

try:
    OUTLINE = read_manifest(study.bundle).outline if study.bundle else outline_of(study)
except InputError as error:
    sys.exit(f"paralin: {error}")

# A bundle can be replaced by an older file, which its time would not show.
BUNDLE_DIGEST = study.bundle and bundle_digest(study.bundle)
CATEGORIES = {"vowels": "Vowels across languages", "dialogue": "ParalinGPT"}


def files_of(folder, exhibits, suffix):
    return [f"{folder}/{exhibit.name}.{suffix}" for exhibit in exhibits]


def captions_of(folder, exhibits):
    return files_of(f"captions/{folder}", exhibits, "rst")


def with_caption(path, caption, exhibit, folder):
    return report(path, str(RESULTS / caption), CATEGORIES[exhibit.part], folder, {"title": exhibit.title})


def reported(folder, exhibits, suffix):
    """The files as `snakemake --report` shows them."""
    files = zip(files_of(folder, exhibits, suffix), captions_of(folder, exhibits), exhibits)
    return [with_caption(*file, folder) for file in files]


def all_files_of(part):
    """A target names every file, since Snakemake remakes only those that something asks for."""
    made = [getattr(rules, f"{part}_{folder}").output for folder in ("tables", "figures")]
    return [str(path) for outputs in made for path in outputs] + RESULTS_OF.get(part, [])


# Only a run from the corpora has these.
RESULTS_OF, BESIDE_THE_CORPORA = {}, {}

if study.bundle is None:

    include: "summary.smk"


for part in OUTLINE.parts:

    rule:
        name:
            f"{part}_tables"
        input:
            summary=study.bundle or f"summary/{part}.zip",
        output:
            csv=reported("tables", tables_of(OUTLINE.only(part)), "csv"),
            tex=files_of("tables", tables_of(OUTLINE.only(part)), "tex"),
            captions=captions_of("tables", tables_of(OUTLINE.only(part))),
        log:
            f"logs/report/{part}_tables.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **job("tables", part=part, watch=BUNDLE_DIGEST),
        shell:
            "{params.command} {log:q}"

    rule:
        name:
            f"{part}_figures"
        input:
            summary=study.bundle or f"summary/{part}.zip",
        output:
            png=reported("figures", figures_of(OUTLINE.only(part)), "png"),
            pdf=files_of("figures", figures_of(OUTLINE.only(part)), "pdf"),
            captions=captions_of("figures", figures_of(OUTLINE.only(part))),
        log:
            f"logs/report/{part}_figures.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **job("figures", part=part, watch=BUNDLE_DIGEST),
        shell:
            "{params.command} {log:q}"


rule report_page:
    input:
        **BESIDE_THE_CORPORA,
        bundle=study.bundle or "bundle.zip",
        figures=files_of("figures", figures_of(OUTLINE), "png"),
    output:
        page=report(
            "report.html", caption="report.rst", category="Report", labels={"title": "The whole report"}
        ),
    log:
        "logs/report/page.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **job("report", watch=BUNDLE_DIGEST),
    shell:
        "{params.command} {log:q}"
