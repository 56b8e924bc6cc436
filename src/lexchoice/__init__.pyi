# For editors and type checkers, which do not run the lazy imports of `__init__.py`.
from lexchoice.errors import LexchoiceError as LexchoiceError
from lexchoice.evaluation.baselines import beside_saved as beside_saved
from lexchoice.evaluation.protocol import Protocol as Protocol
from lexchoice.evaluation.runner import evaluate as evaluate
from lexchoice.evaluation.scores import compare as compare
from lexchoice.tools.blanks import classifier as classifier
from lexchoice.tools.checking import check as check
from lexchoice.tools.datasets import examples as examples
from lexchoice.tools.lookup import lookup as lookup
from lexchoice.tools.senses import annotate as annotate
from lexchoice.tools.senses import sense as sense

__version__: str
