"""The public names that the manual shows, and the site's page that documents them."""

import inspect
from pkgutil import resolve_name

PUBLIC_NAMES = {
    "lexchoice": "sense annotate classifier check lookup examples evaluate compare beside_saved "
    "Protocol Protocol.attach Protocol.of LexchoiceError",
    "lexchoice.tools.io.marked": "Marked.page Marked.pages",
    "lexchoice.learners": "KernelNaiveBayes C45Tree ChiSquareSelector",
    "lexchoice.learners.svm": "RbfSvm",
    "lexchoice.cognates.features": "BagOfWords Neighbours",
    "lexchoice.cognates.bootstrapping": "MonolingualBootstrapping BilingualBootstrapping",
    "lexchoice.cognates.pools": "french_pool english_pool",
    "lexchoice.cognates.variations": "FewerSeeds WithPoolPrior",
    "lexchoice.classifiers.by_noun": "CommonestForNoun SeenElse",
    "lexchoice.classifiers.features": "Features",
    "lexchoice.classifiers.tuning": "tuned",
    "lexchoice.classifiers.detection": "error_places error_examples ErrorModel",
    "lexchoice.neural.encoder": "Encoder spans",
    "lexchoice.neural.translator": "Translator",
    "lexchoice.evaluation.saved": "read",
    "lexchoice.reporting.notebook": "Notebook Notebook.save Notebook.save_summary Notebook.load "
    "Notebook.has Notebook.table Notebook.figure Notebook.show Notebook.say Notebook.errors",
    "lexchoice.reporting.summaries": "read",
    "lexchoice.reporting.rebuild": "one_table",
}


def format_reference() -> str:
    """reStructuredText for Sphinx's autodoc."""
    blocks = ["API reference\n============="]
    for module, names in PUBLIC_NAMES.items():
        blocks.append(f"{module}\n{'-' * len(module)}")
        for name in names.split():
            is_class = inspect.isclass(resolve_name(f"{module}:{name}"))
            kind = "class" if is_class else "method" if "." in name else "function"
            blocks.append(f".. auto{kind}:: {module}::{name}")
    return "\n\n".join(blocks) + "\n"
