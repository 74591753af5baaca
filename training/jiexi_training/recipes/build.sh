#!/usr/bin/env bash
# Makes every shipped model from the public corpora in DATA. It needs the `train` extra.
#
#     build.sh [--short ENCODER] DATA OUT
#
# The bundles go to OUT/jiexi_models, and all that they are made from to OUT/runs. To ship one, copy
# it to models/jiexi_models. A build takes hours on a CPU, and goes on from where it stopped.
#
# --short only checks that the steps work. It trains most stages for one epoch, with the folder
# ENCODER in place of every pretrained encoder. That must be at least 128 wide.
set -euo pipefail

absolute() { CDPATH='' cd -- "$1" && pwd; }

kind=full encoder=
if [[ $# == 4 && $1 == --short ]]; then
    kind=short encoder=$(absolute "$2")
    shift 2
fi
if [[ $# != 2 || $1 == -* ]]; then
    echo "usage: $0 [--short ENCODER] DATA OUT" >&2
    exit 2
fi
recipes=$(absolute "$(dirname "$0")")
data=$(absolute "$1")
if ! ls "$data"/raw-zh-{open,scraped,docs,lctt}/*.xz > /dev/null; then  # not needed until hours later
    echo "jiexi_training/corpora/sources.toml says where to get the corpora for $1" >&2
    exit 2
fi
mkdir -p -- "$2"
cd "$(absolute "$2")"
finished=$kind-build.txt
if [[ ! -e $finished && -n $(ls -A) ]]; then
    echo "$2 is neither empty nor an earlier $kind build: choose another folder" >&2
    exit 2
fi
labelled=runs/data/labelled
touch "$finished"
mkdir -p $labelled jiexi_models

# This package hides the installed one, so a name such as zh means the model that was built here.
touch jiexi_models/__init__.py
export PYTHONPATH=$PWD${PYTHONPATH:+:$PYTHONPATH}

if [[ $encoder ]]; then
    export JIEXI_CACHE=$PWD/runs/cache HF_HUB_OFFLINE=1
    ln -sfn "$encoder" runs/encoder
    mkdir -p runs/recipes/teachers
    for recipe in "$recipes"/{,teachers/}*.toml; do
        sed -E -e 's/^(epochs|linear_epochs|encoder_layers|n_networks|min_facts) = .*/\1 = 1/' \
            -e 's/^(batch_size) = [0-9]{3,}.*/\1 = 200/' \
            -e 's|^(encoder) = .*|\1 = "runs/encoder"|' \
            -e 's|^(characters_from) = .*|\1 = "runs/encoder"|' \
            "$recipe" > "runs/recipes/${recipe#"$recipes"/}"
    done
    recipes=runs/recipes
fi

# once COMMAND...: run it, unless an earlier start of this build has finished it.
once() {
    grep -qxF -- "$*" "$finished" && return
    echo "== $*" >&2
    "$@"
    echo "$*" >> "$finished"
}

# train RECIPE RUN [OPTION...]
train() {
    if [[ $encoder && ($1 == zh-bert || $1 == zh-ud-open-bert) ]]; then  # they use the default one
        set -- "$@" --set 'stages.cut.network={encoder="runs/encoder",encoder_layers=1}'
    fi
    once jiexi train "$recipes/$1.toml" --data "$data" --data runs/data -o "runs/$2" --threads 1 "${@:3}"
}

# bundle RUN FOLDER [OPTION...]
bundle() { once jiexi export "runs/$1" -o "$2" ${encoder:+--max-drop=100} "${@:3}"; }

# A model that only helps to make others, and one that is shipped.
make() { train "$1" "$1"; bundle "$1" "runs/$1-bundle"; }
ship() { train "$1" "$1"; bundle "$1" "jiexi_models/$1" "${@:2}"; }

label() { once jiexi label "$@"; }

# The teachers. Two of zh-bert's stages learn from text that it labels, so they start without that.
gold_names='[{corpus="msra-train",share=2},"uner-train",{corpus="weibo-train",share=0.7},{corpus="cluener-train",share=0.5}]'
train zh-bert zh-bert --set 'stages.join.train=["pd-train"]' \
    --set "stages.entities.train=$gold_names" --set stages.entities.rolls=0 \
    --set stages.entities.epochs=12  # in a short build too, where fewer would mark no names at all
bundle zh-bert jiexi_models/zh-bert
make zh-ud-bert
make zh-ud-open-bert

# Their labels. For the shipped models the student was version 0.1's zh, a window network, to which
# zh-plain is the nearest that this script can make. So a rebuild labels somewhat other sentences.
make zh-plain
label "$data"/raw-zh-scraped/{news-2023,reviews}.txt.xz \
    "$data"/raw-zh-open/{dialog,fiction,wiki,news,sentences,transcripts}*.xz \
    "$data"/raw-zh-{docs,lctt}/*.xz --chars 5000000 --student runs/zh-plain-bundle \
    -m zh-bert -o $labelled/unsure.pku.conllu \
    -m runs/zh-ud-bert-bundle -o $labelled/unsure.ud.conllu
label "$data"/raw-zh-scraped/{news-2023,reviews}.txt.xz "$data"/raw-zh-{open,docs,lctt}/*.xz \
    --chars 5000000 --phrases -m zh-bert -o $labelled/phrases.pku.conllu
label "$data"/raw-zh-open/{wiki,news}*.xz --chars 1300000 \
    -m runs/zh-ud-bert-bundle -o $labelled/wiki.ud.conllu \
    -m runs/zh-ud-open-bert-bundle -o $labelled/wiki.open.conllu

# The sentences in which zh-bert marks names are those that zh doubts before it has learnt from them.
train zh zh --set "stages.entities.train=$gold_names" --set stages.entities.epochs=9
bundle zh runs/zh-first-bundle
once python -m jiexi_training.distilling.text pd-train --data "$data" -o runs/pd-train.txt
names() { label "$@" --names --student runs/zh-first-bundle -m zh-bert; }
names runs/pd-train.txt --chars 900000 -o $labelled/pd.names.conllu
names "$data"/raw-zh-scraped/news-2023.txt.xz --chars 1800000 -o $labelled/news.names.conllu
names "$data"/raw-zh-open/wiki*.xz --chars 700000 -o $labelled/wiki.names.conllu
names "$data"/raw-zh-scraped/reviews.txt.xz "$data"/raw-zh-open/{dialog,news}*.xz \
    "$data"/raw-zh-lctt/*.xz --chars 600000 -o $labelled/web.names.conllu

# The BERT models are shipped without their encoder, which `jiexi fetch` adds.
once rm runs/{zh-bert/join,zh-bert/entities,zh/entities}.{best,latest}.safetensors
ship zh-bert --no-encoder
ship zh-ud-bert --no-encoder

ship zh
ship zh-tiny

# zh-ud starts from zh-ud-wiki, and copies the names stage of zh.
make zh-ud-wiki
label "$data"/raw-zh-open/{wiki,news}*.xz --chars 2600000 \
    -m runs/zh-ud-wiki-bundle -o $labelled/wiki.mid.conllu
ship zh-ud

# The open models learn only from openly licensed text, and from a teacher that did too.
ship zh-ud-open
label "$data"/raw-zh-{open,docs}/*.xz --chars 1500000 --phrases \
    -m runs/zh-ud-open-bert-bundle -o $labelled/phrases.open.conllu
label "$data"/raw-zh-open/{dialog,fiction,wiki,news,sentences,transcripts}*.xz \
    --chars 1200000 --student zh-ud-open \
    -m runs/zh-ud-open-bert-bundle -o $labelled/unsure.open.conllu
ship zh-open

# zh-relations copies the cut stage of zh. The shipped one has version 0.1's, so a rebuilt one differs.
ship zh-relations

# zh-facts goes on from a first run of its own recipe, whose negative examples are all random.
first=('init=""' n_negatives=2000 n_screened=0 swap=0.2 denial=0 epochs=3)
train zh-facts zh-facts-first "${first[@]/#/--set=stages.relate.}"
bundle zh-facts-first runs/zh-facts-first-bundle --float
ship zh-facts

# en-relations goes on from en-relations-plain, with examples that a teacher labels, and with the
# pairs of en-ud's nouns that the plain model wrongly relates.
ship en-ud
make en-relations-plain
once python -m jiexi_training.distilling.relations "$recipes/teachers/en-relations.toml" \
    --data "$data" -o $labelled/semeval.variants.jsonl
once python -m jiexi_training.distilling.relations.negatives runs/en-relations-plain-bundle \
    semeval-train --data "$data" -o $labelled/semeval.negatives.jsonl
ship en-relations

echo "The models are in $PWD/jiexi_models."
