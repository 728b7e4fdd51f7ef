"""The tables that only the report has: corpora, exclusions, alignment and provenance."""

import polars as pl

from paralin.report.excluded import CAUSE
from paralin.report.summary import Summary
from paralin.report.typesetting import Column, Table

CORPUS = Column("corpus", "Corpus")
EXAMPLES = 3
NO_VOWEL = "(none)"


def _text(*keys: str) -> list[Column]:
    return [Column(key, key.replace("_", " ").capitalize()) for key in keys]


def corpora(summary: Summary) -> Table:
    rows = summary.parts["study"]["corpora"]
    languages = pl.Series(
        [summary.outline.corpora[name].language for name in rows["corpus"]], dtype=pl.String
    )
    counts = [
        Column("utterances", "Usable utterances", ",d"),
        Column("hours", "Hours", ",.2f"),
        Column("speakers", "Speakers", ",d"),
    ]
    return Table(
        "The corpora, and the people who made them.",
        rows.with_columns(language=languages),
        [CORPUS, *_text("language"), *counts, *_text("credit", "licence")],
        notes=[
            f"{name}: {notes}" for name, notes in rows.drop_nulls("notes").select("corpus", "notes").rows()
        ],
    )


def exclusions(summary: Summary, listed: pl.DataFrame | None) -> Table:
    """With `listed`, the rows of `excluded.csv`, each reason gets a few examples."""
    counts = summary.parts["study"]["exclusions"]
    columns = [*_text("stage", "reason"), Column("utterances", "Utterances", ",d")]
    if listed is not None:
        detail = pl.format(" ({})", pl.col("reason").str.extract(r"(?s):\s*(.{1,120})")).fill_null("")
        example = pl.col("utterance").fill_null("") + detail
        examples = listed.group_by("corpus", "stage", CAUSE).agg(
            examples=example.head(EXAMPLES).str.join("; ")
        )
        counts = counts.join(examples, on=["corpus", "stage", "reason"], how="left", maintain_order="left")
        columns.append(Column("examples", "Such as"))
    totals = {
        name: f"{name}: {count:,} in all"
        for name, count in summary.parts["study"]["corpora"].select("corpus", "excluded").rows()
    }
    return Table(
        "The utterances that were left out." if counts.height else "No utterance was left out.",
        counts,
        columns,
        panel=pl.col("corpus").replace(totals),
        notes=[
            "An utterance counts once for each stage that left it out. The run's excluded.csv lists them all."
        ],
    )


def alignment(summary: Summary) -> list[Table]:
    tables = summary.parts["vowels"]
    counts = [Column("aligned", "Aligned", ",d"), Column("failed", "Failed", ",d")]
    quality = [
        Column("unknown_word_rate", "unknown", ".1%", "Words"),
        Column("guessed_word_rate", "guessed by G2P", ".1%", "Words"),
        Column("speech_share", "phones", ".0%", "Audio in"),
        Column("vowel_share", "the six vowels", ".0%", "Audio in"),
        Column("median_vowel_seconds", "median (s)", ".3f", "Vowels"),
        Column("short_vowel_share", "30 ms or less", ".1%", "Vowels"),
        Column("long_vowel_share", "over 0.5 s", ".1%", "Vowels"),
    ]
    return [
        Table(
            "How each corpus was aligned.",
            tables["alignment"],
            [CORPUS, *_text("method", "models"), Column("mfa_version", "MFA"), *counts],
        ),
        Table(
            "Signs of the alignment's quality. None of them compares it with boundaries that a person set.",
            tables["alignment"],
            [CORPUS, *quality],
            notes=["Many very short or very long vowels mean that the aligner often lost its place."],
        ),
        _phone_map(summary),
    ]


def _phone_map(summary: Summary) -> Table:
    phones = (
        summary.parts["vowels"]["phone_map"]
        .sort("seconds", descending=True, maintain_order=True)
        .group_by("corpus", pl.col("vowel").fill_null(NO_VOWEL))
        .agg(pl.col("ipa").drop_nulls().str.join(" "), pl.sum("tokens", "seconds"))
        .sort(
            pl.col("corpus").cast(pl.Enum(list(summary.outline.corpora))),
            pl.col("vowel") == NO_VOWEL,
            "vowel",
        )
    )
    amounts = [Column("tokens", "Tokens", ",d"), Column("seconds", "Seconds", ",.0f")]
    return Table(
        "The phones that went into each vowel, and those that went into none.",
        phones,
        [Column("vowel", "Vowel"), Column("ipa", "Phones, in IPA"), *amounts],
        panel=pl.col("corpus"),
    )


def provenance(summary: Summary) -> list[Table]:
    study = summary.parts["study"]
    costs = [
        Column("jobs", "Jobs", ",d"),
        Column("seconds", "Seconds", ",.1f"),
        Column("core_seconds", "Seconds × cores", ",.1f"),
        Column("peak_mb", "Peak memory (MB)", ",d"),
    ]
    tables = [
        *(_vowel_models(summary) if "vowels" in summary.parts else []),
        *(_dialogue_models(summary) if "dialogue" in summary.parts else []),
        Table(
            "Time per stage, summed over the last finished run of each job in the results folder.",
            study["costs"],
            [*_text("stage"), *costs],
        ),
        Table(
            "The versions that were installed when the results were gathered.",
            study["versions"],
            _text("package", "version"),
        ),
    ]
    return [table for table in tables if table.data.height]


def _vowel_models(summary: Summary) -> list[Table]:
    tables = summary.parts["vowels"]
    layer, seed = Column("layer", "Layer", "d"), Column("seed", "Seed", "d")
    sizes = [
        Column("unused_units", "Unused units", ",d"),
        Column("smallest", "Smallest", ",d", "Frames in a unit"),
        Column("largest", "Largest", ",d", "Frames in a unit"),
    ]
    return [
        Table(
            "The encoder and the k-means seed of each analysis.",
            tables["analyses"],
            [
                *_text("analysis", "model", "revision"),
                layer,
                *_text("final_norm", "precision", "fine_tuned", "tuned_on"),
                seed,
            ],
        ),
        Table(
            "The codebooks.",
            tables["codebooks"],
            [
                *_text("analysis", "method"),
                Column("k", "k", ",d"),
                Column("error", "Mean squared error", ",.2f"),
                *sizes,
            ],
        ),
    ]


def _dialogue_models(summary: Summary) -> list[Table]:
    tables = summary.parts["dialogue"]
    runs = [
        *_text("variant"),
        Column("seed", "Seed", "d"),
        *_text("language_model", "revision", "precision", "device"),
        Column("best_step", "Chosen step", ",d"),
    ]
    return [
        Table(
            "The dialogue study's encoder.",
            tables["encoder"],
            [*_text("model", "revision"), Column("layer", "Layer", "d"), *_text("precision")],
        ),
        Table("The dialogue study's training runs.", tables["runs"], runs),
    ]
