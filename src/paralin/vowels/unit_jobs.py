"""The vowel study's jobs from features to units: samples, codebooks, ensembles and the robust directions."""

import math
from typing import Any

from paralin.config.section import Features
from paralin.planning import alignment, corpora, features, models
from paralin.planning.jobs import File, Job, Needs, Stage
from paralin.planning.plan import Plan, planned
from paralin.vowels.settings import Analysis, VowelStudy

CHECK_LABELS = Stage(
    "check_labels",
    "Checking labels",
    "paralin.vowels.selection:check_labels",
    {"checked": "labels.parquet"},
    local=True,
    priority=100,
)
SAMPLE = Stage(
    "sample",
    "Sampling frames",
    "paralin.vowels.sample:draw_sample",
    {"frames": "sample.npy", "counts": "sample.csv"},
)
CODEBOOK = Stage(
    "codebook",
    "Fitting codebooks",
    "paralin.units.fit:fit_to_sample",
    {"codebook": "codebook.safetensors", "summary": "codebook.json"},
    priority=10,
)
UNITS = Stage("units", "Assigning units", "paralin.units.assign:assign_corpora", {"units": "units.parquet"})
CONDITIONS = Stage(
    "simulate_conditions",
    "Simulating rooms",
    "paralin.vowels.reencoding:simulate_conditions",
    {"changed": "changed"},
    gpu=True,
)
DIRECTIONS = Stage(
    "learn_directions",
    "Simulating rooms",
    "paralin.vowels.robust:learn_directions",
    {"directions": "directions.safetensors"},
)
ENSEMBLE = Stage(
    "ensemble",
    "Fitting more codebooks",
    "paralin.vowels.ensemble:make_ensemble",
    {"codebooks": "codebooks.safetensors", "units": "units.parquet", "first": "private/first"},
)
FRAMES_AN_HOUR = 180_000
MEGABYTES_A_FRAME = 0.002
COMPARISONS_FOR_A_THREAD = 1e9


def phones(plan: Plan, study: VowelStudy, corpus: str) -> Job:
    """A corpus's phones, with the study's vowels."""
    return alignment.phones(plan, corpus, study.emotions, study.vowel_map)


@planned
def sample(plan: Plan, study: VowelStudy, analysis: Analysis, vowels_only: bool = False) -> Job:
    """The frames that train an analysis's codebooks. Analyses of one encoder and layer share them."""
    hours = corpora.hours(plan, *study.corpora)
    settings = study.sample.model_copy(update={"vowels_only": True}) if vowels_only else study.sample
    return plan.job(
        SAMPLE,
        analysis.sample,
        needs=Needs(2_000 + 5 * hours, 10 + hours / 10),
        after=[labels(plan, study)],
        shards=[shard for name in study.corpora for shard in shards(plan, analysis, name)],
        phones=[phones(plan, study, name)["phones"] for name in study.corpora if settings.vowels_only],
        utterances=_clip_tables(plan, study),
        emotions=study.emotions,
        settings=settings,
        seed=plan.study.seed,
        classes=study.classes if settings.vowels_only else None,
    )


@planned
def codebook(plan: Plan, study: VowelStudy, analysis: Analysis, k: int) -> Job:
    """The paper's k-means fit."""
    megabytes = _sample_megabytes(plan, study)
    return plan.job(
        CODEBOOK,
        f"k = {k}",
        needs=Needs(3_000 + megabytes, 10 + megabytes / 200, _threads(megabytes / MEGABYTES_A_FRAME, k)),
        frames=sample(plan, study, analysis)["frames"],
        k=k,
        seed=analysis.seed,
        method=study.codebook.method,
    )


@planned
def units(plan: Plan, study: VowelStudy, analysis: Analysis, k: int) -> Job:
    """Each frame's unit under one codebook."""
    hours = corpora.hours(plan, *study.corpora)
    return plan.job(
        UNITS,
        f"k = {k}",
        needs=Needs(3_000, 10 + hours / 5, _threads(hours * FRAMES_AN_HOUR, k)),
        **_all_shards(plan, study, analysis),
        codebook=codebook(plan, study, analysis, k)["codebook"],
    )


@planned
def conditions(plan: Plan, study: VowelStudy, analysis: Analysis) -> Job:
    """The features of some clips under simulated conditions."""
    encoder = analysis.encoder
    return plan.job(
        CONDITIONS,
        needs=Needs(8_000, 30, threads=8),
        after=[models.check(plan, encoder), labels(plan, study)],
        corpora=[
            {
                "utterances": corpora.audible(
                    plan, name, corpora.utterances(plan, name), "speaker", "emotion"
                ),
                "shards": shards(plan, analysis, name),
            }
            for name in study.corpora
        ],
        emotions=study.emotions,
        model=models.weights(plan, encoder),
        layer=encoder.layer,
        precision=features.precision(plan, encoder),
        padding=encoder.padding,
        seed=plan.study.seed,
    )


@planned
def directions(plan: Plan, study: VowelStudy, analysis: Analysis) -> Job:
    """The directions that a robust analysis keeps."""
    return plan.job(
        DIRECTIONS,
        needs=Needs(2_000 + 5 * corpora.hours(plan, *study.corpora), 15),
        changed=conditions(plan, study, analysis)["changed"] / "learnt.parquet",
        shards=_all_shards(plan, study, analysis)["shards"],
        utterances=_clip_tables(plan, study),
        phones=[phones(plan, study, name)["phones"] for name in study.corpora],
        classes=study.classes,
    )


def further_codebooks(plan: Plan, study: VowelStudy, analysis: Analysis) -> dict[int, int]:
    """For each k, the codebooks of the ensemble. A plain analysis has the paper's codebook besides."""
    hours = corpora.hours(plan, *study.corpora)
    counts = {k: study.statistics.codebooks_at(k, hours) - (not analysis.robust) for k in analysis.ks}
    return {k: count for k, count in counts.items() if count}


def has_ensemble(study: VowelStudy, analysis: Analysis) -> bool:
    """Whether an analysis may need an ensemble. This is asked before the corpora have been read."""
    return analysis.robust or any(study.statistics.codebooks_at(k, math.inf) > 1 for k in analysis.ks)


@planned
def ensemble(plan: Plan, study: VowelStudy, analysis: Analysis) -> Job:
    """An analysis's further codebooks and their units. A robust analysis spends its units on the vowels."""
    samples = [
        sample(plan, study, analysis, only) for only in ((True, False) if analysis.robust else (False,))
    ]
    hours = corpora.hours(plan, *study.corpora)
    return plan.job(
        ENSEMBLE,
        needs=Needs(
            3_000 + _sample_megabytes(plan, study), 20 + hours / 5, threads=1 + min(math.floor(hours / 5), 7)
        ),
        samples=[job["frames"] for job in samples],
        counts=further_codebooks(plan, study, analysis),
        seed=analysis.seed,
        **_all_shards(plan, study, analysis),
        directions=directions(plan, study, analysis)["directions"] if analysis.robust else None,
    )


def first_units(plan: Plan, study: VowelStudy, analysis: Analysis, k: int) -> File:
    """Each frame's unit under the codebook that gives the histograms."""
    if analysis.robust:
        return ensemble(plan, study, analysis)["first"] / f"k{k}.parquet"
    return units(plan, study, analysis, k)["units"]


def unit_files(plan: Plan, study: VowelStudy, analysis: Analysis) -> dict[str, Any]:
    """An analysis's units, as the argument `UnitFiles`."""
    return {
        "first": {k: units(plan, study, analysis, k)["units"] for k in analysis.papers_ks},
        "ensemble": ensemble(plan, study, analysis)["units"] if has_ensemble(study, analysis) else None,
    }


def codebook_files(plan: Plan, study: VowelStudy, analysis: Analysis) -> dict[str, Any]:
    """The codebooks that gave those units, in the same layout."""
    return {
        "first": {k: codebook(plan, study, analysis, k)["codebook"] for k in analysis.papers_ks},
        "ensemble": ensemble(plan, study, analysis)["codebooks"] if has_ensemble(study, analysis) else None,
    }


def shards(plan: Plan, analysis: Analysis, corpus: str) -> list[File]:
    """A corpus's features in an analysis."""
    return list(features.shards(plan, Features(analysis.encoder, corpus, "frames")).values())


def _all_shards(plan: Plan, study: VowelStudy, analysis: Analysis) -> dict[str, Any]:
    named = [(name, shard) for name in study.corpora for shard in shards(plan, analysis, name)]
    return {"shards": [shard for _, shard in named], "corpus_of_shard": [name for name, _ in named]}


def _clip_tables(plan: Plan, study: VowelStudy) -> dict[str, File]:
    return {name: corpora.utterances(plan, name, "utterance", "clip", "emotion") for name in study.corpora}


def _sample_megabytes(plan: Plan, study: VowelStudy) -> float:
    return min(study.sample.frames, corpora.hours(plan, *study.corpora) * FRAMES_AN_HOUR) * MEGABYTES_A_FRAME


def _threads(frames: float, k: int) -> int:
    """Short jobs do better side by side, since each starts on one core."""
    return min(1 + int(frames * k / COMPARISONS_FOR_A_THREAD), 8)


def labels(plan: Plan, study: VowelStudy) -> Job:
    """The job that refuses hopeless labels before any extraction."""
    return plan.job(
        CHECK_LABELS,
        utterances=[corpora.utterances(plan, name, "clip", "emotion", "duration") for name in study.corpora],
        corpora=study.corpora,
        emotions=study.emotions,
        sentences=study.sample.sentences,
        equal_corpora=study.sample.equal_corpora,
        largest_k=max(study.clusters),
    )
