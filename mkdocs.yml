site_name: weka_hnb
site_description: Hidden naive Bayes and its relatives, for researchers, Weka users and analysts
use_directory_urls: false # so that the built site also opens from a disk
strict: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # the site loads nothing from elsewhere
  navigation_depth: 2
extra_css: [manual.css]

nav:
  - Home: index.md
  - Start here:
      - Researchers: researcher.md
      - Weka users: weka.md
      - Analysts: analyst.md
  - Guides:
      - guides/setup.md
      - guides/experiments-section.md
      - guides/own-learner.md
      - guides/weka-classifiers.md
      - guides/cluster.md
      - guides/tutorial.md
      - guides/train-and-rank.md
      - guides/card.md
      - guides/evaluate.md
      - guides/explain.md
      - guides/export.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/studies.md
      - reference/reports.md
      - reference/plugin.md
      - reference/files.md
      - reference/checks.md
      - reference/estimators.md
      - reference/methods.md
      - reference/limits.md
  - Results:
      - results/ranking-paper.md
      - results/feature-selection-paper.md
      - results/scorecard.md
      - results/tuned-hnb.md
      - results/performance.md
  - Contributing:
      - development.md

hooks: [docs/reference_from_code.py]
exclude_docs: |
  reference_from_code.py
  __pycache__/
