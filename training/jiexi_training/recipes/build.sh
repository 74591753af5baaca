#!/usr/bin/env bash
# Makes every shipped model, in order. From the repository's root, with the `train` extra:
#     training/jiexi_training/recipes/build.sh DATA
# It takes hours on a CPU, and goes on from where it stopped.
set -euo pipefail
data=$1
shipped=models/jiexi_models
labelled=runs/data/labelled
mkdir -p $labelled

train() { jiexi train "$1" --data "$data" --data runs/data -o "runs/$1" --threads 1; }
make() { train "$1" && jiexi export "runs/$1" -o "runs/$1-bundle"; }
ship() { train "$1" && jiexi export "runs/$1" -o "$shipped/$1" "${@:2}"; }

# The teachers.
make zh-plain
for name in zh-bert zh-ud-bert; do
    ship $name --no-encoder
    jiexi export $name -o runs/$name-bundle
done
make zh-ud-open-bert

# Their labels.
jiexi label "$data"/raw-zh-scraped/*.xz "$data"/raw-zh-open/{dialog,fiction}*.xz \
    --chars 1500000 --student runs/zh-plain-bundle -m runs/zh-bert-bundle -o $labelled/mixed.pku.conllu
jiexi label "$data"/raw-zh-open/{wiki,news}*.xz --chars 1300000 \
    -m runs/zh-bert-bundle -o $labelled/wiki.pku.conllu \
    -m runs/zh-ud-bert-bundle -o $labelled/wiki.ud.conllu \
    -m runs/zh-ud-open-bert-bundle -o $labelled/wiki.open.conllu
jiexi label "$data"/raw-zh-*/*.xz \
    --chars 2200000 --phrases -m runs/zh-bert-bundle -o $labelled/phrases.pku.conllu
make zh-mid
jiexi label "$data"/raw-zh-*/*.xz \
    --chars 18000000 --student runs/zh-plain-bundle -m runs/zh-mid-bundle -o $labelled/raw.mid.conllu

make zh-ud-wiki
jiexi label "$data"/raw-zh-open/{wiki,news}*.xz \
    --chars 2600000 -m runs/zh-ud-wiki-bundle -o $labelled/wiki.mid.conllu

# English. en-ud finds the nouns of the pairs that en-relations learns to reject.
ship en-ud
make en-relations-plain
python -m jiexi_training.distilling.relations training/jiexi_training/recipes/teachers/en-relations.toml \
    --data "$data" -o $labelled/semeval.variants.jsonl
python -m jiexi_training.distilling.relations.negatives runs/en-relations-plain-bundle semeval-train \
    --data "$data" -o $labelled/semeval.negatives.jsonl

# The small models. zh comes first: zh-ud copies its names stage, and zh-relations its cut stage.
for name in zh zh-tiny zh-ud zh-ud-open en-relations zh-relations; do
    ship $name
done

# zh-facts goes on from a first run of its own recipe, whose negative examples are all random.
first=('init=""' n_negatives=2000 n_screened=0 swap=0.2 fact_weight=1.5)
jiexi train zh-facts --data "$data" -o runs/zh-facts-first --threads 1 "${first[@]/#/--set=stages.relate.}"
jiexi export runs/zh-facts-first --float -o runs/zh-facts-first-bundle
ship zh-facts
