#!/usr/bin/env bash
# Follows the README as a new user does, in a new environment outside the checkout.
#
#     tests/install/check.sh PYTHON
set -euo pipefail
python=$1
checkout=$(cd "$(dirname "$0")/../.." && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cd "$home"
export CLAR_CACHE=$home/cache

"$python" -m venv env
source env/bin/activate
# From a copy, so that no earlier build's files get into the wheel.
mkdir source
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --ignore-failed-read -cT - | tar -xC source
pip wheel --quiet --no-deps ./source
package=$(echo clar_allennlp-*.whl)
pip install --quiet --no-compile "$package"

label_with_the_ready_model() {
    echo "Opettaja osti eilen kirjan." | clar label pretrained --language fi | grep 'ARG0 .*Opettaja'
}

if python -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    second_step=$(clar init . 2>&1 | grep 'pip install --no-deps')
    grep -F -- "pip ${second_step#* pip }" "$checkout/README.md"
    eval "$second_step --quiet"
    label_with_the_ready_model
    clar init .
    allennlp train training_configs/en_de_clar.jsonnet --include-package clar_allennlp >log 2>&1 ||
        { tail -n 40 log; exit 1; }
    if grep -E 'Warning:|could not be loaded' log; then exit 1; fi
    echo "Die Lehrerin gab dem Kind ein Buch." |
        clar label runs/en_de_clar/model.tar.gz --language de | grep geben.01

    # The small install of docs/deployment.md, with no hub and no cached encoder.
    clar export runs/en_de_clar --output exported
    "$python" -m venv small
    small/bin/pip install --quiet --no-deps "$package"
    eval "small/bin/$(grep '^pip install .*onnxruntime' "$checkout/docs/deployment.md") --quiet"
    if small/bin/pip list 2>/dev/null | grep -E '^(torch|allennlp) '; then exit 1; fi
    for speed in "" --fast; do
        echo "Die Lehrerin gab dem Kind ein Buch." |
            HF_HOME=$home/no_hub HF_HUB_OFFLINE=1 CLAR_CACHE=$home/no_cache \
                small/bin/clar label exported --language de $speed | grep geben.01
    done

    git -C source init --quiet
    git -C source add --all
    git -C source -c user.name=check -c user.email=check@example.org commit --quiet --message check
    pip uninstall --quiet --yes clar_allennlp
    pip install --quiet --no-deps "git+file://$home/source"
    label_with_the_ready_model
else
    # AllenNLP's own pins. These tests train, recover, predict and align with tiny encoders.
    pip check
    clar init .
    cp -r "$checkout/tests" "$checkout/pyproject.toml" .
    pytest -q tests/compat/test_{allennlp_command,archives,encoders,other_projects}.py \
        tests/training_parts/test_run_guards.py tests/inference tests/cli/test_{export,label}.py \
        tests/alignment/test_{matcher,projection}.py
fi
pip list 2>/dev/null | grep -E '^(torch|transformers) '
