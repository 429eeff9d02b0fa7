steps:
  - open: "{{ base_url }}/"
  - click: { placeholder: Search }
  # The index loads once the field has the focus.
  - wait: 1s
  - fill: { placeholder: Search, value: "{{ term }}", typed: true }
  - click: { css: .md-search-result__link, nth: 1 }
  - read: { css: .md-content article, into: article }
