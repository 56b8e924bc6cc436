#!/usr/bin/env bash
# Run the README's first commands as a new user would. Then install from a wheel and from a git
# URL (the last commit), and run each outside the checkout.
set -euo pipefail
checkout="$PWD"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

.venv/bin/python -m build --outdir "$scratch" > /dev/null
.venv/bin/python -m venv "$scratch/venv"
url="$(.venv/bin/python -c 'import pathlib; print(pathlib.Path.cwd().as_uri())')"

# No lock file, no mirror, and empty caches for models and data.
(
  unset PYTHONPATH PIP_CONSTRAINT HF_HUB_OFFLINE LEXCHOICE_CACHE LEXCHOICE_MIRROR
  export HF_HUB_CACHE="$scratch/models" LEXCHOICE_DATA="$scratch/data"
  "$scratch/venv/bin/pip" install --quiet .
  cd "$scratch"
  mkdir essays
  echo "Il a eu une mauvaise note en maths." > article.txt
  echo "我买了三书和一张马。" > essays/li.txt
  venv/bin/lexchoice annotate article.txt > answers.txt
  grep -q note answers.txt
  venv/bin/lexchoice check essays/ --out marked/
  grep -q 匹 marked/li*.html
  venv/bin/pip uninstall --quiet --yes lexchoice
)
echo "The README's commands work with the latest libraries and an empty model cache."

export LEXCHOICE_DATA="${LEXCHOICE_DATA:-$checkout/data}"
cd "$scratch"
for package in ./*.whl "git+$url"; do
  venv/bin/pip install --quiet --constraint "$checkout/requirements.lock" "$package"
  rm -rf "${LEXCHOICE_CACHE:-$LEXCHOICE_DATA/interim}/notebooks"  # so that the notebooks run
  venv/bin/lexchoice tables --out tables
  test -s tables/report.pdf
  venv/bin/lexchoice report --quick --out report
  test -s report/report.pdf
  test "$(ls report/notebooks)" = "$(cd "$checkout/notebooks" && ls -- [0-9][0-9]_*.ipynb)"
  venv/bin/pip uninstall --quiet --yes lexchoice
  rm -r report tables
done
echo "Both installations rebuilt the tables and ran every notebook."
