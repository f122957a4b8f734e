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
  - setup.md
  - Research:
      - studies.md
      - reports.md
      - selection.md
      - own-learner.md
  - weka.md
  - Analysis:
      - analyst.md
      - card.md
      - export.md
  - Reference:
      - reference.md
      - files.md
      - estimators.md
      - methods.md
  - Results:
      - results/papers.md
      - results/quality.md
      - results/performance.md
  - development.md

hooks: [docs/reference_from_code.py]
exclude_docs: |
  reference_from_code.py
  __pycache__/
