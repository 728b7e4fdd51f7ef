# The files that a study's tables and figures make, and how their jobs get the summary.

from paralin.report.catalogue import figures_of, tables_of
from paralin.report.manifest import bundle_digest, read_manifest
from paralin.report.outline import outline_of

try:
    OUTLINE = read_manifest(study.bundle).outline if study.bundle else outline_of(study)
except InputError as error:
    sys.exit(f"paralin: {error}")

CATEGORIES = {"vowels": "Vowels across languages", "dialogue": "ParalinGPT"}


def unless_bundled(**inputs):
    return {} if study.bundle else inputs


def drawing(script, **settings):
    """A given bundle is watched by its content, so that its name and its time do not matter."""
    if study.bundle:
        return job(script, untracked={"summary": study.bundle}, watch=bundle_digest(study.bundle), **settings)
    return job(script, **settings)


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
