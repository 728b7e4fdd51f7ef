# Tables, figures and the report. They are made from summaries alone, whether a run or a bundle gives those.


include: "functions/report.smk"


# Only a run from the corpora has these.
RESULTS_OF, PAGE_INPUTS = {}, {}

if study.bundle is None:

    include: "summary.smk"


for part in OUTLINE.parts:

    rule:
        name:
            f"{part}_tables"
        input:
            **unless_bundled(summary=f"summary/{part}.zip"),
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
            **drawing("tables", part=part),
        shell:
            "{params.command} {log:q}"

    rule:
        name:
            f"{part}_figures"
        input:
            **unless_bundled(summary=f"summary/{part}.zip"),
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
            **drawing("figures", part=part),
        shell:
            "{params.command} {log:q}"


rule report_page:
    input:
        **PAGE_INPUTS,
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
        **drawing("report"),
    shell:
        "{params.command} {log:q}"
